package dev.fallow.scan;

import com.google.common.collect.Lists;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Listing;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.Progress;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.prometheus.OneOffReader;
import dev.fallow.rules.Rulebook;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads some accounts once, and hands over each resource with its metrics. It stores nothing. */
public final class AccountReader {
    private static final int RESOURCES_AT_ONCE = 2_000;

    /** Five weeks of one machine take 80 KB. This many fill the cloud's batches, and keep its calls going side by side. */
    private static final int PASTS_AT_ONCE = 300;

    /** One resource. Its metrics are kept only until the next one is handed over. */
    public final class Seen {
        private final Resource resource;
        private final ScanMetrics metrics;
        private final Prices prices;

        private Seen(Resource resource, ScanMetrics metrics, Prices prices) {
            this.resource = resource;
            this.metrics = metrics;
            this.prices = prices;
        }

        /** With no price, since a price can cost a call. */
        public Resource resource() {
            return resource;
        }

        Situation situation() {
            return metrics.situation(resource);
        }

        public Situation pricedSituation() {
            return metrics.situation(prices.priced(resource, now));
        }
    }

    private final Rulebook rulebook;
    private final Scan.Known known;
    private final Instant now;
    private final Progress progress;
    private final Set<String> keys = new HashSet<>();
    private final Set<ReadProblem> problems = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();

    public AccountReader(Rulebook rulebook, Scan.Known known, Instant now, Progress progress) {
        this.rulebook = rulebook;
        this.known = known;
        this.now = now;
        this.progress = progress;
    }

    public void read(List<Cloud> clouds, Consumer<Seen> judge) {
        // Matching Prometheus's series by name needs the names in every account.
        IdentityHashMap<Cloud, Listing> listed = new IdentityHashMap<>();
        Optional<OneOffReader> prometheus = known.prometheus().map(settings -> {
            clouds.forEach(cloud -> listed.put(cloud, list(cloud)));
            return new OneOffReader(
                    settings,
                    listed.values().stream()
                            .flatMap(listing -> listing.resources().stream())
                            .toList());
        });
        for (Cloud cloud : clouds) {
            Listing listing = Objects.requireNonNullElseGet(listed.remove(cloud), () -> list(cloud));
            problems.addAll(listing.problems());
            notes.addAll(listing.notes());
            listing.unreadableKinds()
                    .forEach((kind, why) -> notes.add("The scan of account " + cloud.account() + " leaves out " + kind
                            + ": " + why + ". The roles in deploy/ grant that."));
            Prices prices = new Prices(
                    cloud.prices(), known.rates(), rulebook.exchange().currency());
            prices.offerSizes(cloud.sizes(), rulebook.policies()::judgesSizeOf);
            List<Resource> resources = listing.resources().stream()
                    .filter(resource -> keys.add(resource.key()))
                    .map(prices::sized)
                    .sorted(Resource.BY_PLACE)
                    .toList();
            ScanMetrics metrics = new ScanMetrics(cloud, prometheus, rulebook, known.budgetStatuses(), now, problems);
            inTurn(
                    resources,
                    metrics,
                    judged -> progress.at("Judging " + cloud.account(), judged, resources.size()),
                    resource -> judge.accept(new Seen(resource, metrics, prices)));
            prometheus.flatMap(reader -> reader.problem(cloud.account())).ifPresent(problems::add);
            prices.failure()
                    .ifPresent(why ->
                            notes.add("The price list of account " + cloud.account() + " cannot be read: " + why));
            prices.builtInSource().ifPresent(source -> notes.add("Some prices are from the built-in table: " + source));
        }
    }

    private Listing list(Cloud cloud) {
        progress.at("Listing " + cloud.account(), 0, Progress.UNKNOWN);
        return cloud.list(rulebook.policies().kinds());
    }

    int resources() {
        return keys.size();
    }

    /** What could not be read. */
    public List<String> problems() {
        return problems.stream().map(ReadProblem::toString).toList();
    }

    /** What a reader should know, though it does not make the reading incomplete. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    /** Judges each resource as soon as its metrics are read, and then lets go of those. */
    private static void inTurn(
            List<Resource> resources, ScanMetrics metrics, LongConsumer progress, Consumer<Resource> judge) {
        AtomicLong judged = new AtomicLong();
        Consumer<Resource> finish = judge.andThen(any -> progress.accept(judged.incrementAndGet()));
        progress.accept(0);
        metrics.readDisks(resources);
        List<Resource> quiet = new ArrayList<>();
        for (Iterator<List<Resource>> batches =
                        Lists.partition(resources, RESOURCES_AT_ONCE).iterator();
                batches.hasNext(); ) {
            List<Resource> some = batches.next();
            metrics.keepOnly(quiet);
            metrics.readRecent(some);
            for (Resource resource : some) {
                if (metrics.needsPast(resource)) {
                    quiet.add(resource);
                } else {
                    finish.accept(resource);
                }
            }
            while (quiet.size() >= (batches.hasNext() ? PASTS_AT_ONCE : 1)) {
                List<Resource> next = quiet.subList(0, Math.min(quiet.size(), PASTS_AT_ONCE));
                metrics.readPast(next);
                next.forEach(finish);
                next.clear();
                metrics.keepOnly(quiet);
            }
        }
    }
}
