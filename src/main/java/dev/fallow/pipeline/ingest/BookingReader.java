package dev.fallow.pipeline.ingest;

import dev.fallow.cloud.Cloud;
import dev.fallow.engine.Installation;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Times;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Signals;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads at once what was last seen as a new request wants it, since someone may have stopped or started it after the last poll. */
final class BookingReader {
    private static final Logger LOG = System.getLogger(BookingReader.class.getName());
    private static final int READ_IN_A_STEP = 20;
    /** Time for a reading to be stored, or for a failure to pass. */
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(30);

    private final Installation installation;
    private final Cloud cloud;
    private final Prices prices;
    private final Bus bus;
    private final PollIntervals polling;
    private final Map<String, Instant> triedAt = new HashMap<>();

    BookingReader(Installation installation, Cloud cloud, Prices prices, Bus bus, PollIntervals polling) {
        this.installation = installation;
        this.cloud = cloud;
        this.prices = prices;
        this.bus = bus;
        this.polling = polling;
    }

    void step() {
        // The time is taken before the reads, so that they never count as newer than one that an actuator makes
        // meanwhile.
        Instant at = installation.now();
        triedAt.values().removeIf(tried -> !Times.isWithin(BETWEEN_TRIES, tried, at));
        List<Resource> unseen = installation
                .store()
                .read(tables -> new BookingStore(tables)
                        .live().stream()
                                .filter(booking -> (booking.awaitsStart(at) || booking.asksForStop(at))
                                        && at.isAfter(booking.needsLookAfter())
                                        && booking.subject().place().account().equals(cloud.account()))
                                .filter(booking -> !triedAt.getOrDefault(
                                                booking.subject().key(), Instant.MIN)
                                        .isAfter(booking.needsLookAfter()))
                                .flatMap(booking -> Sleeper.of(
                                        tables,
                                        installation.config(),
                                        booking.subject().key(),
                                        at)
                                        .filter(sleeper -> Bookings.needsRead(tables, booking, sleeper))
                                        .stream())
                                .map(Sleeper::resource)
                                .distinct()
                                .limit(READ_IN_A_STEP)
                                .toList());
        if (!unseen.isEmpty()) {
            Cloud.Reader reader = cloud.reader();
            unseen.forEach(resource -> read(reader, resource, at));
        }
    }

    private void read(Cloud.Reader reader, Resource resource, Instant at) {
        triedAt.put(resource.key(), at);
        try {
            Signal seen = reader.observe(resource, read -> prices.priced(read, at), at, polling.shelfLife());
            bus.publish(List.of(Signals.message(seen)));
        } catch (CloudFailure e) {
            LOG.log(
                    Level.WARNING,
                    () -> "Could not read " + resource.name() + ", which someone asked to start or stop: "
                            + e.reason());
        }
    }
}
