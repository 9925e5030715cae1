package dev.fallow.model.telemetry;

import dev.fallow.model.Span;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * One metric in five-minute slots, numbered from the epoch. NaN marks a slot with no sample, which is never zero.
 * The array is shared for speed and must not be changed.
 */
@SuppressWarnings("ArrayRecordComponent")
public record TimeSeries(long firstSlot, float[] values) {
    public static final Duration SLOT = Duration.ofMinutes(5);
    public static final TimeSeries EMPTY = new TimeSeries(0, new float[0]);

    public static long slotOf(Instant time) {
        return Math.floorDiv(time.getEpochSecond(), SLOT.toSeconds());
    }

    public static Instant startOf(long slot) {
        return Instant.ofEpochSecond(slot * SLOT.toSeconds());
    }

    /** Slots with no samples, for the caller to fill. */
    public static float[] gaps(long count) {
        float[] values = new float[Math.toIntExact(count)];
        Arrays.fill(values, Float.NaN);
        return values;
    }

    /** The slot after the last. */
    public long endSlot() {
        return firstSlot + values.length;
    }

    public float at(long slot) {
        return slot < firstSlot || slot >= endSlot() ? Float.NaN : values[(int) (slot - firstSlot)];
    }

    /** Only slots that lie wholly within the span count. */
    public boolean hasSampleIn(Span span) {
        return LongStream.range(
                        Math.max(firstSlot, slotOf(span.from().plus(SLOT).minusNanos(1))),
                        Math.min(endSlot(), slotOf(span.until())))
                .anyMatch(slot -> !Float.isNaN(at(slot)));
    }

    /** This series with the newer one's samples written over it. A gap in the newer one erases nothing. */
    public TimeSeries overlaid(TimeSeries newer) {
        if (values.length == 0 || newer.values.length == 0) {
            return values.length == 0 ? newer : this;
        }
        long first = Math.min(firstSlot, newer.firstSlot);
        float[] merged = gaps(Math.max(endSlot(), newer.endSlot()) - first);
        System.arraycopy(values, 0, merged, (int) (firstSlot - first), values.length);
        for (int i = 0; i < newer.values.length; i++) {
            if (!Float.isNaN(newer.values[i])) {
                merged[(int) (newer.firstSlot - first) + i] = newer.values[i];
            }
        }
        return new TimeSeries(first, merged);
    }

    /** This series, with the other's sample wherever that is higher. Its gaps stay. */
    public TimeSeries raisedTo(TimeSeries other) {
        float[] raised = values.clone();
        for (int i = 0; i < raised.length; i++) {
            if (other.at(firstSlot + i) > raised[i]) {
                raised[i] = other.at(firstSlot + i);
            }
        }
        return new TimeSeries(firstSlot, raised);
    }

    public TimeSeries slice(long first, int count) {
        float[] part = new float[count];
        for (int i = 0; i < count; i++) {
            part[i] = at(first + i);
        }
        return new TimeSeries(first, part);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TimeSeries series
                && firstSlot == series.firstSlot
                && Arrays.equals(values, series.values);
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(firstSlot) + Arrays.hashCode(values);
    }

    @Override
    public String toString() {
        return values.length + " slots from " + startOf(firstSlot);
    }
}
