package dev.fallow.cloud.azure.metrics;

import dev.fallow.cloud.Driver;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.TimeSeries;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One of Fallow's metrics, as Azure Monitor has it.
 * @param names Azure's metrics that it is made of
 * @param scale what turns Azure's value for five minutes into the metric's unit
 * @param filter selects the series that count, by their dimensions
 */
public record AzureMetric(
        Metric metric,
        Aggregation aggregation,
        double scale,
        List<String> names,
        @Nullable String filter,
        Combination combination)
        implements Driver.MetricSource {
    public enum Aggregation {
        AVERAGE,
        MINIMUM,
        MAXIMUM,
        TOTAL
    }

    public AzureMetric(Metric metric, Aggregation aggregation, double scale, List<String> names) {
        this(metric, aggregation, scale, names, null, metric.silenceIsZero() ? Combination.COUNT : Combination.SUM);
    }

    public enum Combination {
        /** It has a sample only where all of Azure's metrics do. */
        SUM,
        /** The sum of those that have a sample, for events. A gap would be read as zero, and hide the others' events. */
        COUNT,
        /** Of those that have a sample. */
        HIGHEST,
        /** What a percentage leaves of 100. A zero is Azure's figure for minutes that it has not counted yet. */
        REMAINDER;

        float of(float first) {
            return this != REMAINDER ? first : first == 0 ? Float.NaN : Math.max(0, 100 - first);
        }

        float of(float sofar, float next) {
            if (this != SUM && (Float.isNaN(sofar) || Float.isNaN(next))) {
                return Float.isNaN(sofar) ? next : sofar;
            }
            return this == SUM || this == COUNT ? sofar + next : Math.max(sofar, next);
        }
    }

    public static AzureMetric highest(Metric metric, String... names) {
        return new AzureMetric(metric, Aggregation.AVERAGE, 1, List.of(names), null, Combination.HIGHEST);
    }

    /** By the lowest minute of each five, since a machine that runs out of memory for one minute fails. */
    public static AzureMetric remainder(Metric metric, String name) {
        return new AzureMetric(metric, Aggregation.MINIMUM, 1, List.of(name), null, Combination.REMAINDER);
    }

    /** Counts of events, for a metric that counts them by the minute. */
    public static AzureMetric perMinute(Metric metric, String... names) {
        return new AzureMetric(metric, Aggregation.TOTAL, 1.0 / TimeSeries.SLOT.toMinutes(), List.of(names));
    }

    public AzureMetric where(String dimensions) {
        return new AzureMetric(metric, aggregation, scale, names, dimensions, combination);
    }

    public static AzureMetric average(Metric metric, String name) {
        return new AzureMetric(metric, Aggregation.AVERAGE, 1, List.of(name));
    }

    public static AzureMetric maximum(Metric metric, String name) {
        return new AzureMetric(metric, Aggregation.MAXIMUM, 1, List.of(name));
    }

    /** Totals of bytes, for a metric in kbit/s. */
    public static AzureMetric bytes(Metric metric, String... names) {
        return new AzureMetric(metric, Aggregation.TOTAL, 8.0 / 1_000 / TimeSeries.SLOT.toSeconds(), List.of(names));
    }
}
