package dev.fallow.cloud.azure.metrics;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpPipeline;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Measurement;
import dev.fallow.cloud.Parallel;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureDrivers;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.AzureAccount;
import dev.fallow.cloud.azure.client.Pipelines;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.ReadProblem;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.MetricHistory;
import dev.fallow.model.telemetry.TimeSeries;
import dev.fallow.wire.Json;
import dev.fallow.wire.Urls;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Azure Monitor's batch API: fifty resources of one subscription, region and type in each call. */
public final class BatchMetrics {
    private static final int RESOURCES_PER_CALL = 50;
    private static final int CALLS_AT_ONCE = 8;

    /** A reply holds about 1 MB for each metric and day. Large calls go fewer at a time, so that each ends within its deadline on a slow link. */
    private static final int METRIC_DAYS_AT_ONCE = 45;

    private static final Duration LONGEST_SPAN = Duration.ofDays(5);
    private static final String VERSION = "2024-02-01";
    private static final String METRIC_PATH = "/providers/microsoft.insights/metrics/";

    /** What can go into one call. */
    private record Batch(
            String subscription,
            String region,
            Kind kind,
            String namespace,
            @Nullable String filter) {
        static Batch of(Resource resource) {
            AzureDriver.Emitter emitter = emitter(resource);
            return new Batch(
                    resource.place().subscription(),
                    resource.place().region(),
                    resource.kind(),
                    emitter.namespace(),
                    emitter.filter());
        }
    }

    private static AzureDriver.Emitter emitter(Resource resource) {
        return AzureDrivers.SET.of(resource.kind()).emitter(resource);
    }

    private final String account;
    private final @Nullable String endpoint;
    private final Supplier<HttpPipeline> pipeline;

    public BatchMetrics(AzureAccount account, Pipelines pipelines) {
        this.account = account.name();
        this.endpoint = account.endpoints().metrics();
        this.pipeline = Suppliers.memoize(() -> pipelines.readsOf(audience(requireNonNull(endpoint))));
    }

    /** Tokens are for the service, not for a region. */
    private static String audience(String endpoint) {
        return URI.create(endpoint.replace("{region}.", "").replace("{region}", ""))
                .resolve("/")
                .toString()
                .replaceFirst("/$", "");
    }

    public Cloud.Measurements measure(List<Resource> resources, Span span, Set<Metric> wanted) {
        List<List<Resource>> calls = resources.stream()
                .collect(Collectors.groupingBy(Batch::of, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(members -> Lists.partition(members, RESOURCES_PER_CALL).stream())
                .toList();
        Map<String, Measurement> measured = new HashMap<>();
        Parallel.map(
                        calls,
                        callsAtOnce(resources, span, wanted),
                        some -> attempt(Batch.of(some.get(0)), some, span, wanted))
                .forEach(measured::putAll);
        return new Cloud.Measurements(measured);
    }

    private static int callsAtOnce(List<Resource> resources, Span span, Set<Metric> wanted) {
        long names = resources.stream()
                .map(Batch::of)
                .distinct()
                .mapToLong(batch -> metricsOf(batch, wanted).stream()
                        .mapToLong(metric -> metric.names().size())
                        .sum())
                .max()
                .orElse(1);
        long days = Math.min(span.length().toDays() + 1, LONGEST_SPAN.toDays());
        return Ints.constrainToRange((int) (METRIC_DAYS_AT_ONCE / Math.max(1, names * days)), 2, CALLS_AT_ONCE);
    }

    private static List<AzureMetric> metricsOf(Batch batch, Set<Metric> wanted) {
        return AzureDrivers.SET.of(batch.kind()).metricsIn(batch.namespace()).stream()
                .filter(source -> wanted.contains(source.metric()))
                .toList();
    }

    private Map<String, Measurement> attempt(Batch batch, List<Resource> resources, Span span, Set<Metric> wanted) {
        try {
            return fetch(batch, resources, span, wanted);
        } catch (CloudFailure e) {
            String part = "metrics of subscription " + batch.subscription() + " in " + batch.region();
            return Cloud.Measurements.alike(
                            resources, new Measurement.Failed(new ReadProblem(account, part, e.reason())))
                    .byResource();
        }
    }

    /** The reply can fail for one resource, or leave one out, while it answers for the others. */
    private Map<String, Measurement> fetch(Batch batch, List<Resource> resources, Span span, Set<Metric> wanted) {
        List<AzureMetric> metrics = metricsOf(batch, wanted);
        if (metrics.isEmpty()) {
            return Cloud.Measurements.alike(resources, new Measurement.NotOffered())
                    .byResource();
        }
        Map<String, MetricHistory> histories = new HashMap<>();
        Map<Resource, String> failures = new LinkedHashMap<>();
        for (Instant from = TimeSeries.startOf(TimeSeries.slotOf(span.from()));
                from.isBefore(span.until());
                from = from.plus(LONGEST_SPAN)) {
            Span part = new Span(from, Times.earlier(span.until(), from.plus(LONGEST_SPAN)));
            Map<String, MetricsReply.Named> results = new HashMap<>();
            // A filter applies to every metric of a call, and Azure refuses it for a metric that lacks its dimension.
            metrics.stream()
                    .collect(Collectors.groupingBy(metric -> Strings.nullToEmpty(metric.filter())))
                    .values()
                    .forEach(alike -> results.putAll(call(batch, resources, alike, part)));

            for (Resource resource : resources) {
                Optional<String> failure = failure(resource, metrics, results);
                if (failure.isPresent()) {
                    failures.putIfAbsent(resource, failure.get());
                    continue;
                }
                histories.merge(resource.key(), history(resource, metrics, results, part), MetricHistory::overlaid);
            }
        }
        Map<String, Measurement> measured = new HashMap<>(Maps.transformValues(histories, Measurement.Read::new));
        failures.keySet().stream().collect(Collectors.groupingBy(failures::get)).forEach((why, alike) -> {
            ReadProblem problem =
                    new ReadProblem(account, "metrics of " + Words.some(Lists.transform(alike, Resource::name)), why);
            alike.forEach(resource -> measured.put(resource.key(), new Measurement.Failed(problem)));
        });
        return measured;
    }

    private static Optional<String> failure(
            Resource resource, List<AzureMetric> metrics, Map<String, MetricsReply.Named> results) {
        // Some machines have no memory or disk figures. That leaves only their size unknown.
        return metrics.stream()
                .filter(metric -> !metric.metric().isForSizing())
                .flatMap(metric -> metric.names().stream())
                .flatMap(name -> {
                    MetricsReply.Named result = results.get(metricId(resource, name));
                    return result == null
                            ? Stream.of("Azure Monitor's reply leaves out " + name)
                            : result.failure().stream();
                })
                .findFirst();
    }

    private static String metricId(Resource resource, String name) {
        return Words.lower(emitter(resource).id() + METRIC_PATH + name);
    }

    private Map<String, MetricsReply.Named> call(
            Batch batch, List<Resource> resources, List<AzureMetric> metrics, Span span) {
        Map<String, String> query = new TreeMap<>(Map.of(
                "starttime",
                span.from().toString(),
                "endtime",
                span.until().truncatedTo(ChronoUnit.MILLIS).toString(),
                "interval",
                MetricsReply.INTERVAL,
                "metricnamespace",
                batch.namespace(),
                "metricnames",
                metrics.stream().flatMap(metric -> metric.names().stream()).collect(Collectors.joining(",")),
                "aggregation",
                metrics.stream()
                        .map(metric -> Words.of(metric.aggregation()))
                        .distinct()
                        .collect(Collectors.joining(","))));
        Stream.of(batch.filter(), metrics.get(0).filter())
                .filter(Objects::nonNull)
                .reduce((one, other) -> one + " and " + other)
                .ifPresent(filter ->
                        query.putAll(Map.of("filter", filter, "top", String.valueOf(MetricsReply.MOST_SERIES))));
        ArmClient rest = rest(batch.region());
        return rest.post(
                rest.url("/subscriptions/" + batch.subscription() + "/metrics:getBatch", VERSION)
                        + query.entrySet().stream()
                                .map(part -> "&" + part.getKey() + "=" + Urls.escaped(part.getValue()))
                                .collect(Collectors.joining()),
                Json.write(Map.of(
                        "resourceids",
                        resources.stream()
                                .map(resource -> emitter(resource).id())
                                .toList())),
                MetricsReply::read);
    }

    private ArmClient rest(String region) {
        if (endpoint == null) {
            throw new CloudFailure("the account has its own management endpoint, so it needs endpoints.metrics too");
        }
        if (!region.matches("[a-z0-9]+")) {
            throw new CloudFailure("'" + region + "' is not a region");
        }
        return new ArmClient(pipeline.get(), endpoint.replace("{region}", region));
    }

    private static MetricHistory history(
            Resource resource, List<AzureMetric> metrics, Map<String, MetricsReply.Named> results, Span span) {
        Map<Metric, TimeSeries> series = new TreeMap<>();
        for (AzureMetric metric : metrics) {
            long first = TimeSeries.slotOf(span.from());
            float[] values = TimeSeries.gaps(TimeSeries.slotOf(span.until().minusNanos(1)) + 1 - first);
            AzureMetric.Combination combination = metric.combination();
            for (String name : metric.names()) {
                MetricsReply.Named result = results.get(metricId(resource, name));
                if (result == null || result.failure().isPresent()) {
                    continue;
                }
                float[] samples = samples(metric, result, first, values.length);
                boolean isFirst = name.equals(metric.names().get(0));
                for (int i = 0; i < values.length; i++) {
                    values[i] = isFirst ? combination.of(samples[i]) : combination.of(values[i], samples[i]);
                }
            }
            series.put(metric.metric(), new TimeSeries(first, values));
        }
        return new MetricHistory(series, span);
    }

    /** A filter can divide a metric into several series, such as one for each database. Their totals add up. */
    private static float[] samples(AzureMetric metric, MetricsReply.Named result, long first, int count) {
        AzureMetric.Combination combination = metric.aggregation() == AzureMetric.Aggregation.TOTAL
                ? AzureMetric.Combination.COUNT
                : AzureMetric.Combination.HIGHEST;
        return result.series().stream()
                .map(points -> samples(metric, points, first, count))
                .reduce((sofar, next) -> {
                    for (int i = 0; i < count; i++) {
                        sofar[i] = combination.of(sofar[i], next[i]);
                    }
                    return sofar;
                })
                .orElseGet(() -> TimeSeries.gaps(count));
    }

    private static float[] samples(AzureMetric metric, MetricPoints points, long first, int count) {
        float[] samples = TimeSeries.gaps(count);
        for (int point = 0; point < points.size(); point++) {
            long index = points.slot(point) - first;
            float value = points.value(point, metric.aggregation());
            if (value >= 0 && index >= 0 && index < count) {
                float sample = (float) (value * metric.scale());
                // If two points fall in one slot, keep the higher.
                samples[(int) index] = samples[(int) index] > sample ? samples[(int) index] : sample;
            }
        }
        return samples;
    }
}
