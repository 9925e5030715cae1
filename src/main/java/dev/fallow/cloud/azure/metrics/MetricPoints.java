package dev.fallow.cloud.azure.metrics;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.google.common.primitives.Floats;
import dev.fallow.model.telemetry.TimeSeries;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The points of one time series. A scan reads tens of millions, so they go straight from the parser into arrays, and a time that every
 * series of a reply repeats is parsed once.
 */
@JsonDeserialize(using = MetricPoints.Reader.class)
final class MetricPoints {
    private static final int USUAL_SIZE = 320;
    private int size;
    private int[] slots;

    /** Only the figures that the reply gives, with NaN for a point that lacks one. */
    private final Map<AzureMetric.Aggregation, float[]> figures = new EnumMap<>(AzureMetric.Aggregation.class);

    private MetricPoints(int expected) {
        slots = new int[Math.max(USUAL_SIZE, expected)];
    }

    int size() {
        return size;
    }

    long slot(int point) {
        return slots[point];
    }

    float value(int point, AzureMetric.Aggregation aggregation) {
        float[] given = figures.get(aggregation);
        float value = given == null ? Float.NaN : given[point];
        // Azure gives zero for a minute that it has not counted yet, so the average stands in.
        return aggregation != AzureMetric.Aggregation.MINIMUM || value > 0
                ? value
                : value(point, AzureMetric.Aggregation.AVERAGE);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Time(char[] text, int slot) {}

    /** The times of the series that was read last, in order. */
    private static final class Times extends ArrayList<Time> {}

    static final class Reader extends JsonDeserializer<MetricPoints> {
        @Override
        public MetricPoints deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (context.getAttribute(Times.class) == null) {
                context.setAttribute(Times.class, new Times());
            }
            Times times = (Times) context.getAttribute(Times.class);
            MetricPoints points = new MetricPoints(times.size());
            require(parser, parser.isExpectedStartArrayToken());
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                if (token != JsonToken.VALUE_NULL) {
                    require(parser, token == JsonToken.START_OBJECT);
                    points.add(parser, times);
                }
            }
            return points;
        }
    }

    private void add(JsonParser parser, List<Time> times) throws IOException {
        if (size == slots.length) {
            slots = Arrays.copyOf(slots, 2 * size);
            figures.replaceAll((aggregation, values) -> Floats.concat(values, TimeSeries.gaps(size)));
        }
        boolean dated = false;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            switch (name) {
                case "timeStamp" -> {
                    slots[size] = slot(parser, times);
                    dated = true;
                }
                case "average" -> keep(AzureMetric.Aggregation.AVERAGE, parser);
                case "maximum" -> keep(AzureMetric.Aggregation.MAXIMUM, parser);
                case "total" -> keep(AzureMetric.Aggregation.TOTAL, parser);
                case "minimum" -> keep(AzureMetric.Aggregation.MINIMUM, parser);
                default -> parser.skipChildren();
            }
        }
        require(parser, dated);
        size++;
    }

    private void keep(AzureMetric.Aggregation aggregation, JsonParser parser) throws IOException {
        float[] values = figures.get(aggregation);
        if (values == null) {
            values = TimeSeries.gaps(slots.length);
            figures.put(aggregation, values);
        }
        values[size] = number(parser);
    }

    private int slot(JsonParser parser, List<Time> times) throws IOException {
        require(parser, parser.hasToken(JsonToken.VALUE_STRING));
        char[] text = parser.getTextCharacters();
        int from = parser.getTextOffset();
        int until = from + parser.getTextLength();
        if (size == times.size()
                || !Arrays.equals(
                        text,
                        from,
                        until,
                        times.get(size).text(),
                        0,
                        times.get(size).text().length)) {
            times.subList(size, times.size()).clear();
            times.add(new Time(
                    Arrays.copyOfRange(text, from, until),
                    Math.toIntExact(TimeSeries.slotOf(
                            OffsetDateTime.parse(parser.getText()).toInstant()))));
        }
        return times.get(size).slot();
    }

    private static float number(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_NULL)) {
            return Float.NaN;
        }
        return parser.currentToken().isNumeric() ? parser.getFloatValue() : Float.parseFloat(parser.getText());
    }

    private static void require(JsonParser parser, boolean holds) throws IOException {
        if (!holds) {
            throw new JsonParseException(parser, "not a list of dated points");
        }
    }
}
