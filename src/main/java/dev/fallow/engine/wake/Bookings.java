package dev.fallow.engine.wake;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.engine.NoticeQueue;
import dev.fallow.engine.PendingRestores;
import dev.fallow.engine.Transaction;
import dev.fallow.model.Times;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.store.Tables;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes, begins and ends bookings within a transaction. Each change has the resource decided again. */
public record Bookings(Transaction tx) {
    /** How long a requested stop may wait for a pause, a limit, an approval or another member. */
    public static final Duration STOP_WAITS = Duration.ofHours(2);

    public BookingStore store() {
        return new BookingStore(tx.tables());
    }

    /** Records one request for several resources, and begins it if its time has come. */
    public void add(List<Booking> parts) {
        for (Booking booking : parts) {
            store().put(booking);
            log(
                    AuditEvent.BOOKING_MADE,
                    booking,
                    booking.by(),
                    (booking.type() == Booking.Type.STOP
                                    ? "Asked for a stop at "
                                            + Times.say(booking.span().from())
                                    : "Booked from " + Times.say(booking.span().from()) + " until "
                                            + Times.say(booking.span().until()))
                            + (booking.reason().isEmpty() ? "" : ": " + booking.reason()));
        }
        begin(parts.stream()
                .filter(booking -> !booking.span().from().isAfter(tx.now()))
                .toList());
        parts.stream()
                .filter(booking -> booking.span().from().isAfter(tx.now()))
                .forEach(booking -> tx.review(booking.subject().key()));
    }

    /** A start replaces a stop that has not happened yet, and a stop ends the bookings that are on. Either is arranged afresh if it had begun before. */
    public void begin(List<Booking> parts) {
        Map<String, List<Booking>> replaced = new TreeMap<>();
        for (Booking booking : parts) {
            store().liveOf(booking.subject().key()).stream()
                    .filter(other -> booking.type() == Booking.Type.STOP
                            ? other.keepsUp(tx.now()) || other.asksForStop(tx.now())
                            : other.asksForStop(tx.now()))
                    .filter(other -> !other.id().equals(booking.id()))
                    .forEach(other -> {
                        close(
                                other,
                                booking.by(),
                                booking.type() == Booking.Type.STOP ? "Ended by a stop" : "Replaced by a start");
                        replaced.computeIfAbsent(other.id(), any -> new ArrayList<>())
                                .add(other);
                    });
            store().put(booking.begun(tx.now()));
        }
        parts.forEach(booking -> {
            tx.review(booking.subject().key());
            if (booking.type() != Booking.Type.STOP) {
                arrangeStart(booking.begun(tx.now()));
            }
        });
        replaced.values().stream()
                .filter(others -> others.get(0).type() == Booking.Type.START
                        && !others.get(0).by().equals(parts.get(0).by()))
                .forEach(others -> tellHolder(
                        others,
                        "Your booking of " + others.get(0).target() + " was ended early",
                        List.of(Reason.valueOf(
                                parts.get(0).by() + " asked for " + parts.get(0).target() + " to be stopped."))));
    }

    /** Whether {@link #arrangeStart} would do anything. What was last seen up may have been stopped since, so that waits for a direct read. */
    public static boolean canArrange(Booking booking, Sleeper sleeper) {
        return !sleeper.isChanging()
                && (sleeper.isAsleep()
                        || (sleeper.wasReadAfter(booking.needsLookAfter())
                                && sleeper.resource().usage().power() != PowerState.UNKNOWN));
    }

    /** Whether the request seems to need no action, and only a new read of the resource can show that this is so. */
    public static boolean needsRead(Tables tables, Booking booking, Sleeper sleeper) {
        return !sleeper.wasReadAfter(booking.needsLookAfter())
                && (booking.type() == Booking.Type.STOP
                        ? sleeper.intent().isEmpty()
                                && findingOf(tables, booking).isEmpty()
                        : sleeper.isUp());
    }

    /** A restore that Fallow already owes falls due by itself. Anything else that is asleep gets one, which lasts as long as the booking. */
    public void arrangeStart(Booking booking) {
        Sleeper.of(tx.tables(), tx.config(), booking.subject().key(), tx.now())
                .filter(sleeper ->
                        canArrange(booking, sleeper) && sleeper.whyUnmanaged().isEmpty())
                .ifPresent(sleeper -> {
                    List<PendingRestore.Owed> more =
                            sleeper.notYetOwed(sleeper.policies().get(0).name());
                    PendingRestore restore = sleeper.restore();
                    if (!more.isEmpty()) {
                        Stream<PendingRestore.Owed> others = restore.owed().stream()
                                .filter(owed -> more.stream()
                                        .noneMatch(one -> one.setting().equals(owed.setting())));
                        new PendingRestores(tx)
                                .save(
                                        new PendingRestore(
                                                ResourceRef.of(sleeper.resource()),
                                                Stream.concat(more.stream(), others)
                                                        .toList(),
                                                null),
                                        "It will be started for " + booking.by());
                    } else if (restore.retryAt() != null && booking.type() == Booking.Type.START) {
                        tx.tables().restores().put(booking.subject().key(), restore.retryingAt(tx.now()));
                    }
                    store().put(booking.in(Booking.State.SETTLED));
                    tx.review(booking.subject().key());
                });
    }

    public void extend(Booking booking, Instant until, String by) {
        store().put(booking.until(until));
        // Traffic moves its booking's end every few minutes. The entry at its end says how long it lasted.
        if (booking.type() != Booking.Type.TRAFFIC) {
            log(AuditEvent.BOOKING_EXTENDED, booking.until(until), by, "Extended until " + Times.say(until));
        }
        tx.review(booking.subject().key());
    }

    public void end(Booking booking, String by, String why) {
        close(booking, by, why);
        tx.review(booking.subject().key());
    }

    /** In the transaction that confirms an action, so that a request never stops a resource twice. */
    public void confirm(Intent intent) {
        if (intent.verdict().isRequested()) {
            String key = intent.subject().key();
            boolean stopFollows = intent.action() != Action.STOP
                    && Sleeper.of(tx.tables(), tx.config(), key, tx.now()).stream()
                            .flatMap(sleeper -> sleeper.policies().stream())
                            .anyMatch(policy -> policy.action() == Action.STOP);
            store().liveOf(key).stream()
                    .filter(booking -> booking.asksForStop(tx.now()) && !stopFollows)
                    .forEach(booking -> close(
                            booking,
                            AuditEntry.FALLOW,
                            "It was " + intent.action().done()));
        }
    }

    /** The finding through which a requested stop goes ahead. There is none for a resource that is already as its policies would leave it. */
    public static Optional<Finding> findingOf(Tables tables, Booking stop) {
        return tables.findings().of(stop.subject().key()).stream()
                .filter(finding -> finding.verdict().isRequested())
                .min(Comparator.comparing(finding -> finding.verdict().overruledBy() != null));
    }

    public void tellHolder(List<Booking> parts, String headline, List<Reason> lines) {
        Booking first = parts.get(0);
        tellHolder(first, NoticeCard.news(tx.ids().next(), first.subject(), Reason.valueOf(headline), lines));
    }

    /** A holder who has no address, such as a login at the command line, is reached through the resource's owner. */
    public void tellHolder(Booking first, NoticeCard card) {
        if (!OwnerHint.isAddress(first.by())) {
            new NoticeQueue(tx).send(card, null);
        } else if (tx.config().accountSettings().canTell()) {
            new NoticeQueue(tx).sendTo(card, first.by(), "the booking's holder");
        }
    }

    private void close(Booking booking, String by, String why) {
        store().put(booking.ended(tx.now()));
        log(AuditEvent.BOOKING_ENDED, booking.ended(tx.now()), by, why);
    }

    private void log(AuditEvent event, Booking booking, String by, String what) {
        tx.log(AuditEntry.of(event, what)
                .by(by)
                .about(booking.subject().id(), null)
                .with("name", booking.subject().name())
                .with("booking", booking.id())
                .with("type", booking.type())
                .with("target", booking.target())
                .with("from", booking.span().from())
                .with("until", booking.span().until()));
    }
}
