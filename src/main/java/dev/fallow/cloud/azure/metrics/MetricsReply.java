package dev.fallow.cloud.azure.metrics;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.fallow.error.Causes;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A reply of the batch API. It can hold a few hundred thousand points, so it is bound to records and not read as a tree. */
record MetricsReply(@Nullable List<Emitter> values) {
    static final String INTERVAL = "PT5M";

    /** What a call with a filter asks for. Azure would otherwise give ten series, and leave out the rest without saying so. */
    static final int MOST_SERIES = 1_000;

    private static final ObjectReader READER = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            // A failure of the connection must not be taken for a fault in the text.
            .disable(DeserializationFeature.WRAP_EXCEPTIONS)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP))
            .build()
            .readerFor(MetricsReply.class);

    record Emitter(@Nullable String interval, @Nullable List<Named> value) {}

    record Named(
            @Nullable String id,
            @Nullable String errorCode,
            @Nullable List<Line> timeseries) {
        /** Why its points are not an answer. A metric that really has no data comes with an empty list. */
        Optional<String> failure() {
            if (errorCode != null && !errorCode.equalsIgnoreCase("Success")) {
                return Optional.of("Azure Monitor answered " + errorCode);
            }
            if (timeseries == null) {
                return Optional.of("Azure Monitor's reply holds no time series");
            }
            return timeseries.size() < MOST_SERIES
                    ? Optional.empty()
                    : Optional.of("Azure Monitor's reply holds as many time series as it can, and may leave some out");
        }

        List<MetricPoints> series() {
            return Stream.ofNullable(timeseries)
                    .flatMap(List::stream)
                    .flatMap(line -> Stream.ofNullable(line.data()))
                    .toList();
        }
    }

    record Line(@Nullable MetricPoints data) {}

    /** By each metric's own id, in lower case, which starts with its resource's. */
    static Map<String, Named> read(InputStream body) {
        try {
            Map<String, Named> metrics = new HashMap<>();
            Optional.ofNullable(READER.<MetricsReply>readValue(body))
                    .map(MetricsReply::values)
                    .orElseThrow(() -> new CloudFailure("the reply holds no metrics"))
                    .stream()
                    // At a coarser grain most slots would look like gaps.
                    .filter(emitter ->
                            emitter.interval() == null || emitter.interval().equalsIgnoreCase(INTERVAL))
                    .flatMap(emitter -> Stream.ofNullable(emitter.value()))
                    .flatMap(List::stream)
                    .forEach(metric -> metrics.put(Words.lower(String.valueOf(metric.id())), metric));
            return metrics;
        } catch (IOException e) {
            throw new CloudFailure(Causes.ofJson(e).orElse("the reply is cut short, or holds no metrics"), e);
        }
    }
}
