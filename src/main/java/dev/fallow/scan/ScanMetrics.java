package dev.fallow.scan;

import com.google.common.collect.Sets;
import dev.fallow.cloud.Cloud;
import dev.fallow.engine.MetricRequests;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.GuestState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.Mount;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.policy.Condition;
import dev.fallow.policy.PolicySet;
import dev.fallow.prometheus.OneOffReader;
import dev.fallow.rules.Rulebook;
import dev.fallow.rules.Rules;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fetches the metrics that a scan needs: recent ones for every resource, and then older history for the quiet ones. It holds only those
 * of the resources that are yet to be judged.
 */
final class ScanMetrics {
    private final Map<String, MetricHistory> histories = new HashMap<>();
    private final Map<String, GuestState> guests = new HashMap<>();
    private final Set<String> mounts = new HashSet<>();
    private final List<BudgetStatus> budgetStatuses;
    private final Instant now;
    private final Cloud cloud;
    private final Optional<OneOffReader> prometheus;
    private final Rulebook rulebook;
    private final PolicySet policies;
    private final Collection<ReadProblem> problems;

    ScanMetrics(
            Cloud cloud,
            Optional<OneOffReader> prometheus,
            Rulebook rulebook,
            List<BudgetStatus> budgetStatuses,
            Instant now,
            Collection<ReadProblem> problems) {
        this.budgetStatuses = budgetStatuses;
        this.now = now;
        this.cloud = cloud;
        this.prometheus = prometheus;
        this.rulebook = rulebook;
        this.policies = rulebook.policies();
        this.problems = problems;
    }

    /** Guest logs are asked for by subscription, so this takes all of an account's resources at once. */
    void readDisks(List<Resource> resources) {
        List<Resource> watched =
                resources.stream().filter(policies::watchesDisks).toList();
        Span span = new Span(now.minus(Mount.PAST), now);
        cloud.disks(watched, span, problems).forEach(this::take);
        prometheus.ifPresent(reader -> reader.disks(watched, span).forEach(this::take));
    }

    boolean needsPast(Resource resource) {
        return Rules.needsPast(policies, situation(resource), now)
                || Rules.mayBeOversized(policies, situation(resource), now);
    }

    void keepOnly(List<Resource> waiting) {
        histories
                .keySet()
                .retainAll(Sets.union(
                        mounts,
                        waiting.stream()
                                .flatMap(resource -> resource.measured().stream())
                                .flatMap(part -> Stream.of(part.key(), PrometheusHistory.keyOf(part.key())))
                                .collect(Collectors.toSet())));
    }

    void readRecent(List<Resource> resources) {
        MetricRequests recent = new MetricRequests();
        resources.forEach(resource -> policies.window(resource)
                .ifPresent(window -> resource.measured()
                        .forEach(
                                part -> recent.want(resource, part, new Span(MetricHistory.reach(window, now), now)))));
        take(recent.fetch(cloud, policies.metrics(), this::held, now, problems));
        readPrometheus(resources, policies::lookBack);
    }

    void readPast(List<Resource> resources) {
        readPrometheus(resources, any -> Optional.of(Condition.Idle.PAST));
        MetricRequests past = new MetricRequests();
        resources.stream()
                .filter(resource -> Rules.needsPast(policies, situation(resource), now))
                .forEach(resource -> past.want(
                        resource,
                        resource,
                        new Span(
                                MetricHistory.reach(Condition.Idle.PAST, now),
                                Optional.ofNullable(
                                                situation(resource).history().fetched())
                                        .map(span ->
                                                Times.earlier(now, span.from().plus(MetricHistory.OVERLAP)))
                                        .orElse(now))));
        take(MetricRequests.withoutFailures(past.fetch(cloud, Kinds.metrics(false), this::held, now, problems)));

        // Memory and disk matter only for a machine whose CPU leaves room, and that no policy would rather stop.
        MetricRequests sizing = new MetricRequests();
        resources.stream()
                .filter(resource -> Rules.mayBeOversized(policies, situation(resource), now)
                        && Rules.project(rulebook, situation(resource), now).stream()
                                .flatMap(verdict -> policies.named(verdict.policy()).stream())
                                .anyMatch(policy ->
                                        Condition.Oversized.among(policy.when()).isPresent()))
                .forEach(resource ->
                        sizing.want(resource, resource, new Span(MetricHistory.reach(Condition.Idle.PAST, now), now)));
        take(sizing.fetch(cloud, Set.of(Metric.MEMORY, Metric.DISK), this::held, now, problems));
    }

    Situation situation(Resource resource) {
        return Situation.atFirstSight(resource, histories, guests.getOrDefault(resource.key(), GuestState.UNSEEN), now)
                .under(budgetStatuses);
    }

    /** One answer holds every machine, so all are read for the longest window that any needs. */
    private void readPrometheus(List<Resource> resources, Function<Resource, Optional<Duration>> window) {
        prometheus.ifPresent(reader -> {
            List<Resource> wanted = resources.stream()
                    .filter(resource -> window.apply(resource).isPresent())
                    .toList();
            wanted.stream()
                    .flatMap(resource -> window.apply(resource).stream())
                    .max(Comparator.naturalOrder())
                    .ifPresent(longest -> reader.histories(wanted, new Span(MetricHistory.reach(longest, now), now))
                            .forEach((key, history) -> histories.merge(key, history, MetricHistory::overlaid)));
        });
    }

    private void take(Signal.Disks disks) {
        guests.put(
                disks.key(), guests.getOrDefault(disks.key(), GuestState.UNSEEN).alsoWith(disks.mounts(), now));
        for (Signal.Disks.Entry entry : disks.entries()) {
            String key = entry.mount().keyIn(disks.key());
            mounts.add(key);
            histories.merge(key, entry.history(now), MetricHistory::overlaid);
        }
    }

    private MetricHistory held(String key, Instant from) {
        return histories.getOrDefault(key, MetricHistory.NONE);
    }

    private void take(List<Signal.Samples> fetched) {
        fetched.forEach(samples -> histories.merge(samples.measured(), samples.history(), MetricHistory::overlaid));
    }
}
