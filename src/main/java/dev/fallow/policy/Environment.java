package dev.fallow.policy;

import dev.fallow.model.Truth;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import java.net.URI;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resources that start and stop together, in order.
 *
 * @param orderTag in lower case. The lowest number starts first and stops last.
 * @param ready null where the environment is ready as soon as its members are up
 */
public record Environment(
        String name,
        String source,
        Scope scope,
        String orderTag,
        @Nullable Ready ready,
        Wake wake) {
    public static final String USUAL_ORDER_TAG = "start-order";

    // The tags of Microsoft's Start/Stop VMs v2. Both count upwards.
    private static final String SEQUENCE_START = "sequencestart";
    private static final String SEQUENCE_STOP = "sequencestop";

    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,9}(\\.\\d{1,9})?");

    /** @param within how long the application may take to answer once the members are up */
    public record Ready(URI url, Duration within) {}

    /**
     * How requests through a proxy wake it.
     *
     * @param sleepAfter how long one request keeps it up
     * @param dailyLimit how long requests alone may keep it up in 24 hours
     * @param coolOff how long after a person's stop requests wake nothing
     * @param ignoredPaths besides the usual ones of health checks, and likewise the agents
     */
    public record Wake(
            Duration sleepAfter,
            Duration dailyLimit,
            Duration coolOff,
            List<Glob> ignoredPaths,
            List<Glob> ignoredAgents) {
        public static final Wake USUAL =
                new Wake(Duration.ofMinutes(30), Duration.ofHours(8), Duration.ofMinutes(2), List.of(), List.of());
    }

    /** True also where unreadable tags leave it open, so that the resource still keeps earlier steps running. */
    public boolean mayContain(Resource resource) {
        return canSleep(resource.kind()) && scope.membership(resource) != Truth.FALSE;
    }

    /** What cannot be read, where that leaves it open whether the resource is a member. */
    public Optional<Reason> doubt(Resource resource) {
        return scope.membership(resource) == Truth.UNKNOWN
                ? scope.doubt(resource).or(() -> Optional.of(ReasonCode.UNREADABLE.of("Its tags")))
                : Optional.empty();
    }

    public static boolean canSleep(Kind kind) {
        return kind.actions().contains(Action.STOP) || kind.actions().contains(Action.SCALE);
    }

    /** Those of the member's tags that give its place in the order. Empty if its tags could not be read. */
    public Optional<Map<String, String>> orderTags(Resource member) {
        return member.protection().effectiveTags().map(tags -> {
            Map<String, String> found = new TreeMap<>();
            Stream.of(orderTag, SEQUENCE_START, SEQUENCE_STOP)
                    .forEach(key ->
                            Optional.ofNullable(tags.get(key)).ifPresent(value -> found.put(key, value.strip())));
            return found;
        });
    }

    /** Lower starts earlier. It is infinite for a member with no number. */
    public double startRank(Map<String, String> orderTags) {
        return number(orderTags, orderTag)
                .or(() -> number(orderTags, SEQUENCE_START))
                .orElse(Double.POSITIVE_INFINITY);
    }

    /** Lower stops earlier. Stop tags count only if every numbered member has one, since a mixture could stop a database first. */
    public ToDoubleFunction<Map<String, String>> stopRank(Collection<Map<String, String>> ofEachMember) {
        boolean tagged = ofEachMember.stream()
                .allMatch(tags -> Double.isInfinite(startRank(tags))
                        || number(tags, SEQUENCE_STOP).isPresent());
        return tags -> tagged ? number(tags, SEQUENCE_STOP).orElse(Double.NEGATIVE_INFINITY) : -startRank(tags);
    }

    /** A sentence for each of the member's order tags that is not a number. */
    public List<String> faultyTags(Resource member) {
        Map<String, String> tags = orderTags(member).orElse(Map.of());
        return tags.keySet().stream()
                .filter(key -> number(tags, key).isEmpty())
                .map(key -> "The " + key + " tag of " + member.name() + " is '" + tags.get(key)
                        + "', which is not a number, so it is ignored")
                .toList();
    }

    private static Optional<Double> number(Map<String, String> tags, String key) {
        // Adding zero turns -0 into 0.
        return Optional.ofNullable(tags.get(key))
                .filter(NUMBER.asMatchPredicate())
                .map(value -> Double.parseDouble(value) + 0.0);
    }
}
