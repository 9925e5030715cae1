package dev.fallow.pipeline.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.CloudWatch;
import dev.fallow.engine.Installation;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Times;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Policy;
import dev.fallow.policy.PolicySet;
import dev.fallow.rules.condition.ScheduleWindow;
import dev.fallow.store.Pass;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Signals;
import dev.fallow.wire.Topic;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads one account, a pass at a time, and publishes what it finds as signals. */
public final class Ingestor {
    private static final Logger LOG = System.getLogger(Ingestor.class.getName());

    /** How long to wait for the evaluator to finish a pass before assuming that its PassEnd signal was lost. */
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    private static final Duration AFTER_A_FAULT = Duration.ofMinutes(1);
    private static final int RESOURCES_AT_ONCE = 1_000;

    /** An index can go on listing a deleted resource for a day. Those that went earlier are not loaded. */
    private static final Duration GHOSTS_LAST = Duration.ofDays(2);

    private final Installation installation;
    private final Cloud cloud;
    private final Prices prices;
    private final Bus bus;
    private final PollIntervals polling;
    private final MetricPoller metricPoller;
    private final Listings listings;
    private final CreatorLookup creators;
    private final EventReader eventReader;
    private final BookingReader bookingReader;
    private Set<ReadProblem> reported = Set.of();
    private Instant listedAt = Instant.MIN;
    private Instant measuredAt = Instant.MIN;
    private Instant begunAt = Instant.MIN;
    private Instant endedAt = Instant.MIN;
    private Instant failedAt = Instant.MIN;
    private String gatheredFor = "";
    private List<ReadProblem> listingProblems = List.of();
    private List<ReadProblem> measuringProblems = List.of();

    public Ingestor(Installation installation, Cloud cloud, Prices prices, Bus bus, PollIntervals polling) {
        this.installation = installation;
        this.cloud = cloud;
        this.prices = prices;
        this.bus = bus;
        this.polling = polling;
        this.metricPoller = new MetricPoller(installation, cloud);
        listings = new Listings(cloud.account(), cloud.watch(), polling);
        creators = new CreatorLookup(installation, listings);
        eventReader = new EventReader(installation, listings, prices, bus, polling);
        bookingReader = new BookingReader(installation, cloud, prices, bus, polling);
    }

    public String account() {
        return cloud.account();
    }

    public CloudWatch watch() {
        return listings.watch();
    }

    /** Its steps are apart from the passes, which can take minutes. It must run in the same daemon, since it works from their listing. */
    public EventReader eventReader() {
        return eventReader;
    }

    /** It is apart from the passes too, since a person may be waiting for it. */
    public void readBooked() {
        bookingReader.step();
    }

    public void step() {
        Instant now = installation.now();
        PolicySet policies = installation.config().policies();
        boolean edited = !policies.version().equals(gatheredFor);
        boolean list = edited || listings.wantsEarlyPass(now) || !Times.isWithin(polling.inventory(), listedAt, now);
        boolean measure = edited || !Times.isWithin(polling.metrics(), measuredAt, now);
        if ((!list && !measure)
                || Times.isWithin(Collections.min(List.of(AFTER_A_FAULT, polling.inventory())), failedAt, now)
                || isEvaluatorBehind(now)) {
            return;
        }
        try {
            pass(policies, edited, list, measure, now);
        } catch (RuntimeException e) {
            // This pass will never end, and its listing may not have been published, so the next step starts again.
            begunAt = Instant.MIN;
            listedAt = Instant.MIN;
            failedAt = installation.now();
            throw e;
        }
    }

    private void pass(PolicySet policies, boolean edited, boolean list, boolean measure, Instant now) {
        String account = cloud.account();
        begunAt = now;
        installation
                .store()
                .update(tables -> tables.passes()
                        .put(account, Pass.begun(account, tables.passes().get(account), now)));
        List<TrackedResource> known =
                installation.store().read(tables -> tables.resources().inAccount(account, now.minus(GHOSTS_LAST)));
        List<Resource> present;
        Map<String, Signal> news = new LinkedHashMap<>();
        if (list) {
            InventoryPoll inventory = new InventoryPoll(installation, cloud, prices, polling, known);
            // A kind with a pending restore is still listed after its policy is removed.
            Set<Kind> kinds = policies.kinds();
            installation
                    .store()
                    .read(tables -> tables.restores().all())
                    .forEach(restore -> kinds.add(restore.subject().kind()));
            inventory.take(kinds, listings);
            present = inventory.present();
            news.putAll(inventory.news());
            listingProblems = inventory.problems();
            listedAt = now;
        } else {
            present = known.stream()
                    .filter(tracked -> tracked.goneAt() == null)
                    .map(TrackedResource::resource)
                    .toList();
        }
        Set<ReadProblem> problems = new LinkedHashSet<>(listingProblems);

        Set<String> resting = edited
                ? Set.of()
                : installation.store().read(tables -> tables.resources().resting(account, now));
        Predicate<Resource> isMeasured = resource ->
                !resting.contains(resource.key()) && policies.window(resource).isPresent();
        // Group the resources that need metrics, so that the cloud's batch calls are full.
        Map<Boolean, List<Resource>> byNeed =
                present.stream().sorted(Resource.BY_PLACE).collect(Collectors.partitioningBy(isMeasured));
        List<Resource> measured = requireNonNull(byNeed.get(true));
        for (List<Resource> some : Lists.partition(measured, RESOURCES_AT_ONCE)) {
            Map<String, List<Signal.Samples>> samples = metricPoller.latest(some, policies, measure, problems).stream()
                    .collect(Collectors.groupingBy(Signal::key));
            // A resource's facts and samples travel together, so that it is not judged on the facts alone.
            publish(some.stream()
                    .flatMap(resource -> Stream.concat(
                            Stream.ofNullable(news.remove(resource.key())),
                            samples.getOrDefault(resource.key(), List.of()).stream())));
        }
        Iterables.partition(news.values(), RESOURCES_AT_ONCE).forEach(some -> publish(some.stream()));
        if (list) {
            // After the facts, so that a new resource is known by the time that its creator arrives.
            Set<String> keys = Stream.concat(present.stream(), known.stream().map(TrackedResource::resource))
                    .map(Resource::key)
                    .collect(Collectors.toSet());
            listings.publishChanges(now, changes -> publish(changes.filter(change -> keys.contains(change.key()))));
            publish(creators.next(now).stream());
        }
        if (measure) {
            List<ReadProblem> failures = new ArrayList<>();
            publish(metricPoller.disks(present, policies, failures).stream());
            publish(
                    metricPoller
                            .backFill(Iterables.concat(measured, requireNonNull(byNeed.get(false))), policies, failures)
                            .stream());
            measuringProblems = failures;
            measuredAt = now;
        }
        problems.addAll(measuringProblems);
        int parts = bus.partitions(Topic.SIGNALS);
        Map<String, Signal.PassEnd.Cover> schedules = schedules(policies, present, now);
        publish(IntStream.range(0, parts)
                .mapToObj(part -> new Signal.PassEnd(
                        account, now, policies.version(), schedules, List.copyOf(problems), part, parts)));
        problems.stream()
                .filter(problem -> !reported.contains(problem))
                .forEach(problem -> LOG.log(Level.WARNING, () -> "Could not read " + problem));
        reported = problems;
        gatheredFor = policies.version();
        endedAt = installation.now();
    }

    /**
     * Counts what each schedule covers. The evaluator would have to read every resource while holding the write lock.
     */
    private static Map<String, Signal.PassEnd.Cover> schedules(
            PolicySet policies, List<Resource> present, Instant now) {
        return policies.policies().stream()
                // Many machines end their work at the same hour, so learned hours are counted as a schedule is.
                .filter(policy -> policy.schedule().isPresent() || policy.startsBeforeWork())
                .collect(Collectors.toMap(Policy::name, policy -> {
                    List<Resource> covered =
                            present.stream().filter(policy::mayCover).toList();
                    return new Signal.PassEnd.Cover(
                            covered.size(),
                            policy.startsBeforeWork()
                                    || covered.stream()
                                            .flatMap(resource -> ScheduleWindow.of(policy, resource, now).stream())
                                            .anyMatch(occasion -> occasion.isOn(now)));
                }));
    }

    /** A pass compares the cloud with the store, so it waits until the evaluator has stored the previous pass. */
    private boolean isEvaluatorBehind(Instant now) {
        return Times.isWithin(PATIENCE, endedAt, now)
                && installation
                        .store()
                        .read(tables -> tables.passes().get(cloud.account()))
                        .filter(pass -> pass.underWay() && pass.begunAt().equals(begunAt))
                        .isPresent();
    }

    private void publish(Stream<? extends Signal> signals) {
        bus.publish(signals.map(Signals::message).toList());
    }
}
