package dev.fallow.model.money;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.fallow.model.Span;
import dev.fallow.model.Words;
import dev.fallow.model.resource.ResourceRef;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A period in which money was saved or wasted. The ledger computes the amount from the resource's {@link
 * BillingSample}s.
 *
 * @param watched the key of the resource whose billing samples can end the period
 * @param monthly the monthly cost of one unit; null when it is unpriced
 * @param top the number of units before the action
 * @param bottom the number of units that the action left. A fall below this is not the action's saving.
 * @param span null until the action is confirmed. It ends at the latest time that the saving could.
 * @param entry the audit entry that it began with
 */
public record Accrual(
        String id,
        Type type,
        Shape shape,
        String watched,
        ResourceRef subject,
        String policy,
        Map<String, String> tags,
        @Nullable Money monthly,
        String size,
        long top,
        long bottom,
        @Nullable Span span,
        long entry) {
    public static final Duration LONGEST = Duration.ofDays(90);

    public enum Type {
        /** Money saved after a confirmed action. */
        REALISED,
        /** Money wasted while a finding was due, and nothing had been done. */
        POTENTIAL,
        /** Money wasted while a finding would have been due, but was snoozed or kept. */
        FORGONE;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    public enum Shape {
        STOPPED,
        DELETED,
        FLOOR,
        MEMBERS,
        /** Its top and bottom are the prices before and after, in thousandths of the price before. */
        RESIZED,
        /** The cost of a snapshot that Fallow took, which is subtracted from the saving. */
        KEPT,
        /** A constant rate for the whole span. */
        FLAT;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    public Accrual over(Span time, long auditEntry) {
        return new Accrual(
                id, type, shape, watched, subject, policy, tags, monthly, size, top, bottom, time, auditEntry);
    }

    /**
     * The parts of this period whose waste the others do not already count. The ledger knows the real hours, where a total
     * of possible savings has only their share.
     *
     * @param ofWhole the accruals of the resource whose price includes this one's
     */
    public Stream<Accrual> besides(List<Accrual> ofWhole) {
        if (type == Type.REALISED || span == null || ofWhole.isEmpty()) {
            return Stream.of(this);
        }
        RangeSet<Instant> left = TreeRangeSet.create(List.of(Range.closedOpen(span.from(), span.until())));
        ofWhole.stream()
                .filter(whole -> whole.type == type && whole.monthly != null)
                .flatMap(whole -> Stream.ofNullable(whole.span))
                .forEach(counted -> left.remove(Range.closedOpen(counted.from(), counted.until())));
        return left.asRanges().stream().map(part -> over(new Span(part.lowerEndpoint(), part.upperEndpoint()), entry));
    }

    public boolean isEndedBy(BillingSample sample) {
        return sample.units() != BillingSample.UNWATCHED
                && switch (shape) {
                    case STOPPED -> sample.gone() || sample.units() > 0;
                    case DELETED -> !sample.gone();
                    case FLOOR -> sample.gone() || sample.floor() >= top;
                    case MEMBERS -> sample.gone() || sample.units() >= top;
                    case KEPT, RESIZED -> sample.gone();
                    case FLAT -> false;
                };
    }

    /** Lowering a minimum saves only the nodes that are observed to have been removed. */
    public long unitsSaved(long unitsRunning) {
        if (unitsRunning == BillingSample.UNWATCHED && shape != Shape.KEPT) {
            return 0;
        }
        if (shape == Shape.RESIZED) {
            return unitsRunning;
        }
        return shape == Shape.FLOOR || shape == Shape.MEMBERS
                ? Math.max(0, top - Math.max(bottom, unitsRunning))
                : shape == Shape.KEPT ? -1 : top;
    }
}
