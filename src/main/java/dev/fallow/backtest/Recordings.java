package dev.fallow.backtest;

import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Listing;
import dev.fallow.engine.Installation;
import dev.fallow.finance.pricing.Prices;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.AgentState;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.PrometheusHistory;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.prometheus.OneOffReader;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Recordings of real resources: the ones that a policy could stop or scale, as they are today, with their past metrics. */
public final class Recordings {
    private Recordings() {}

    public static Stream<Supplier<Recording>> fromStore(Installation installation, Predicate<Resource> wanted) {
        Instant now = installation.now();
        Instant from = now.minus(MetricHistory.KEPT);
        return installation
                .store()
                .resources()
                .filter(tracked -> tracked.goneAt() == null)
                .map(TrackedResource::resource)
                .filter(resource ->
                        installation.config().accountSettings().watches(resource.place()) && wanted.test(resource))
                .map(resource -> () -> installation
                        .store()
                        .read(tables -> OwnActions.leftOut(tables, stored(tables, resource, from), now)));
    }

    static Recording stored(Tables tables, Resource resource, Instant from) {
        Map<Metric, TimeSeries> series = new TreeMap<>();
        series.putAll(
                tables.history().since(AgentState.keyOf(resource.key()), from).series());
        series.putAll(tables.history().since(resource.key(), from).series());
        return recording(resource, series, tables.history().since(PrometheusHistory.keyOf(resource.key()), from));
    }

    /** As in the daemon, work in either source counts, and Prometheus adds the GPU but fills none of the cloud's gaps. */
    private static Recording recording(Resource resource, Map<Metric, TimeSeries> own, MetricHistory prometheus) {
        Map<Metric, TimeSeries> series = new TreeMap<>(own);
        if (!series.isEmpty() && prometheus.series().containsKey(Metric.GPU)) {
            series.putIfAbsent(Metric.GPU, prometheus.of(Metric.GPU));
        }
        series.replaceAll((metric, samples) -> samples.raisedTo(prometheus.of(metric)));
        return new Recording(resource, series, TimeSeries.EMPTY);
    }

    public static List<Supplier<Recording>> fromCloud(
            Cloud cloud,
            Listing listing,
            Optional<OneOffReader> prometheus,
            Predicate<Resource> wanted,
            boolean forSizing,
            Instant now,
            Collection<ReadProblem> problems) {
        problems.addAll(listing.problems());
        Prices prices = new Prices(cloud.prices(), Map.of(), Exchange.DOLLARS);
        prices.offerSizes(
                cloud.sizes(), machine -> forSizing && machine.kind().actions().contains(Action.RESIZE));
        List<Resource> resources = listing.resources().stream()
                .filter(wanted)
                .sorted(Resource.BY_PLACE)
                .map(resource -> prices.priced(resource, now))
                .toList();
        List<Resource> machines = resources.stream()
                .filter(resource -> resource.measured().equals(List.of(resource)))
                .toList();
        Span span = new Span(now.minus(MetricHistory.KEPT), now);
        Cloud.Measurements measured = cloud.measure(machines, span, Kinds.metrics(forSizing));
        problems.addAll(measured.problems());
        Map<String, MetricHistory> reported =
                prometheus.map(reader -> reader.histories(machines, span)).orElse(Map.of());
        prometheus.flatMap(reader -> reader.problem(cloud.account())).ifPresent(problems::add);
        return resources.stream()
                .<Supplier<Recording>>map(resource -> () -> recording(
                        resource,
                        measured.history(resource.key())
                                .orElse(MetricHistory.NONE)
                                .series(),
                        reported.getOrDefault(PrometheusHistory.keyOf(resource.key()), MetricHistory.NONE)))
                .toList();
    }
}
