package dev.fallow.cloud.azure.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fallow.model.telemetry.Metric;
import java.io.ByteArrayInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetricsReplyTest {
    @ParameterizedTest
    @CsvSource({"60, 15, 85", "5, 0, 95", "60, null, 40", "0, 0, NaN"})
    void memoryCountsByItsFullestMinuteUnlessAzureHasNotCountedOne(String average, String minimum, float used) {
        AzureMetric memory = AzureMetric.remainder(Metric.MEMORY, "Available Memory Percentage");
        String reply =
                "{'values': [{'value': [{'id': 'm', 'timeseries': [{'data': [{'timeStamp': '2027-01-04T00:00:00Z', 'average': "
                        + average + ", 'minimum': " + minimum + "}]}]}]}]}";
        MetricPoints points = MetricsReply.read(
                        new ByteArrayInputStream(reply.replace('\'', '"').getBytes(UTF_8)))
                .get("m")
                .series()
                .get(0);

        assertThat(memory.combination().of(points.value(0, memory.aggregation())))
                .isEqualTo(Float.valueOf(used));
    }
}
