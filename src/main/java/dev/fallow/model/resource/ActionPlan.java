package dev.fallow.model.resource;

import dev.fallow.model.Span;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Exactly what an action would do.
 *
 * @param removals the members that are removed
 * @param deletes how many deletes it counts as
 * @param losses what cannot be restored
 * @param occasion for a scheduled action, the closing or opening that it belongs to
 * @param restoreAt when the action will be taken back, by the present schedule
 * @param restoresEarly true if that is done ahead of the time, so that the resource's environment is ready by then; otherwise null
 * @param imminent whether only its schedule, or work in progress, keeps it from being due
 * @param undoes for a recreation, the id of the intent that deleted the resource
 */
public record ActionPlan(
        List<Adjustment> adjustments,
        List<Member> removals,
        long deletes,
        List<String> losses,
        @Nullable Span occasion,
        @Nullable Instant restoreAt,
        @Nullable Boolean restoresEarly,
        boolean imminent,
        @Nullable String undoes) {

    public static ActionPlan restoring(List<Adjustment> adjustments, @Nullable String undoes) {
        return new ActionPlan(adjustments, List.of(), 0, List.of(), null, null, null, false, undoes);
    }

    /** Whether the other plan changes no setting further than this one, and destroys nothing more. */
    public boolean covers(ActionPlan other) {
        return other.deletes <= deletes
                && (other.deletes == 0
                        || removals.stream()
                                .map(Member::key)
                                .collect(Collectors.toSet())
                                .containsAll(
                                        other.removals.stream().map(Member::key).toList()))
                && other.adjustments.stream()
                        .allMatch(wanted -> adjustments.stream()
                                .anyMatch(agreed -> agreed.setting().equals(wanted.setting())
                                        && wanted.to() >= Math.min(agreed.from(), agreed.to())
                                        && wanted.to() <= Math.max(agreed.from(), agreed.to())));
    }

    public long target(String setting, long otherwise) {
        return adjustments.stream()
                .filter(adjustment -> adjustment.setting().equals(setting))
                .mapToLong(Adjustment::to)
                .findFirst()
                .orElse(otherwise);
    }
}
