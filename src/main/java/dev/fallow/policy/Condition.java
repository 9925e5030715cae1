package dev.fallow.policy;

import dev.fallow.model.Truth;
import dev.fallow.model.Words;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.model.telemetry.Mount;
import dev.fallow.policy.parse.yaml.Suggestions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One part of a policy's {@code when}. */
public sealed interface Condition {
    /** Has a method for each condition, so that a new one does not compile until the rules can judge it. */
    interface Visitor<R> {
        R idle(Idle idle);

        R orphaned(Orphaned orphaned);

        R oversized(Oversized oversized);

        R stopped(Stopped stopped);

        R running(Running running);

        R threshold(Threshold threshold);

        R scheduled(Scheduled scheduled);

        R diskFull(DiskFull full);

        R overBudget(OverBudget over);

        R expr(Expr expr);
    }

    <R> R accept(Visitor<R> visitor);

    /** How long it must have been true before it counts. */
    default Duration period() {
        return Duration.ZERO;
    }

    /** How much history it looks at, if any. */
    default Optional<Duration> window() {
        return Optional.empty();
    }

    /**
     * @param limits the work levels that the policy sets, in place of the driver's
     * @param rhythm whether recurring work in a machine's history can exempt it, or make it wait longer
     * @param learnsHours whether the machine's past says when to stop it and start it, as {@code restore: before-work} asks
     */
    record Idle(Duration period, Map<Metric, Double> limits, boolean rhythm, boolean learnsHours) implements Condition {
        public Idle(Duration period, Map<Metric, Double> limits, boolean rhythm) {
            this(period, limits, rhythm, false);
        }

        /** Whether a machine's past work bears on it, beyond the period. */
        public boolean readsPast() {
            return rhythm || learnsHours;
        }

        /** Names its limits. Conditions with equal limits share a record of work. */
        public String levels() {
            return new TreeMap<>(limits).toString();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.idle(this);
        }

        /** How much history is searched for recurring work. It is long enough to include a month's end. */
        public static final Duration PAST = Duration.ofDays(35);

        public static Idle usual(Duration period) {
            return new Idle(period, Map.of(), false);
        }

        public Idle plain() {
            return new Idle(period, limits, false);
        }

        @Override
        public Optional<Duration> window() {
            return Optional.of(period);
        }
    }

    record Orphaned(Duration period) implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.orphaned(this);
        }
    }

    /** @param over how much history it needs of the machine at its present size */
    record Oversized(Duration over) implements Condition {
        /** Most machines show within a day that they need their size, so the rest is read only for the others. */
        private static final Duration FIRST_LOOK = Duration.ofDays(1);

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.oversized(this);
        }

        @Override
        public Duration period() {
            return over;
        }

        @Override
        public Optional<Duration> window() {
            return Optional.of(FIRST_LOOK);
        }

        public static Optional<Oversized> among(List<Condition> conditions) {
            return conditions.stream()
                    .filter(Oversized.class::isInstance)
                    .map(Oversized.class::cast)
                    .findFirst();
        }
    }

    record Stopped(Duration period) implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.stopped(this);
        }
    }

    record Running(Duration period) implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.running(this);
        }
    }

    /** @param below whether the statistic must be below the limit, rather than above it */
    record Threshold(Metric metric, Statistic statistic, boolean below, double limit, Duration over)
            implements Condition {
        /** Free space belongs to a mount, so it has a condition of its own. */
        public static List<Metric> metrics() {
            return Kinds.metrics().stream()
                    .filter(metric -> !metric.equals(Metric.FREE_SPACE))
                    .toList();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.threshold(this);
        }

        @Override
        public Duration period() {
            return over;
        }

        @Override
        public Optional<Duration> window() {
            return Optional.of(over);
        }
    }

    /**
     * {@code during} or {@code outside}.
     *
     * @param open true for {@code during}
     * @param tag the tag whose value names the schedule, if a tag does
     * @param otherwise the schedule where no tag names one
     * @param schedules by name, in any letter case
     * @param ownHours null where the tag must name a schedule
     * @param inherits whether the tag can be the subscription's
     */
    record Scheduled(
            boolean open,
            @Nullable String tag,
            @Nullable Schedule otherwise,
            Map<String, Schedule> schedules,
            @Nullable OwnHours ownHours,
            boolean inherits)
            implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.scheduled(this);
        }

        public static Optional<Scheduled> among(List<Condition> conditions) {
            return conditions.stream()
                    .filter(Scheduled.class::isInstance)
                    .map(Scheduled.class::cast)
                    .findFirst();
        }

        /** Empty when they cannot be read. */
        public Optional<Map<String, String>> tags(Resource resource) {
            return (inherits ? resource.protection().inheriting() : resource.protection()).effectiveTags();
        }

        public Optional<String> tagged(Resource resource) {
            return tag == null ? Optional.empty() : tags(resource).map(tags -> tags.get(tag));
        }

        /** The resource's schedule. It is also empty when the tags cannot be read, or the tag's value cannot be used. */
        public Optional<Schedule> pick(Resource resource) {
            if (tag != null && tags(resource).isEmpty()) {
                return Optional.empty();
            }
            String value = tagged(resource).orElse(null);
            if (value == null) {
                return Optional.ofNullable(otherwise);
            }
            return Optional.ofNullable(schedules.get(value))
                    .or(() -> ownHours == null ? Optional.empty() : ownHours.schedule(value));
        }

        /** For a value of the tag that gives no schedule: what is wrong with it, and what to write. */
        public String advice(String value) {
            List<String> names = List.copyOf(schedules.keySet());
            String nearest = Suggestions.nearest(value, names);
            if (ownHours == null) {
                return "No schedule has that name, and the policy does not take owners' own hours"
                        + (names.isEmpty() ? "" : ". " + nearest + "Write one of: " + String.join(", ", names));
            }
            return (nearest.isEmpty() ? ownHours.fault(value) + " " : nearest)
                    + ownHours.howToWrite()
                    + (names.isEmpty() ? "" : ", or write one of: " + String.join(", ", names));
        }
    }

    /** A limit that is not given is zero. With no mounts named, it covers all. */
    record DiskFull(double freeBelowGb, double freeBelowShare, Duration within, List<Glob> mounts)
            implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.diskFull(this);
        }

        public boolean covers(Mount mount) {
            return mounts.isEmpty() || Glob.any(mounts, mount.path());
        }
    }

    record OverBudget(Budget budget) implements Condition {
        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.overBudget(this);
        }
    }

    /**
     * @param description the policy's, which people are told in place of the expression
     * @param inherits whether {@code resource.tags} has the subscription's tags
     */
    record Expr(Expression expression, @Nullable String description, boolean inherits) implements Condition {
        public Truth test(Resource resource, Exchange exchange, Instant now) {
            return expression.test(inherits ? inheriting(resource) : resource, exchange, now);
        }

        /** Authors use an expression to leave resources out, so a subscription's tags can always do that. */
        boolean isEndedByInheritance(Resource resource, Exchange exchange, Instant now) {
            return !inherits
                    && expression.test(inheriting(resource), exchange, now) != Truth.TRUE
                    && test(resource, exchange, now) == Truth.TRUE;
        }

        private static Resource inheriting(Resource resource) {
            return resource.toBuilder()
                    .protection(resource.protection().inheriting())
                    .build();
        }

        @Override
        public <R> R accept(Visitor<R> visitor) {
            return visitor.expr(this);
        }
    }

    enum Statistic {
        AVERAGE,
        MINIMUM,
        MAXIMUM,
        P95;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }
}
