package dev.fallow.plan;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.PossibleSaving;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One action that a plan expects on one resource.
 *
 * @param at the earliest time
 * @param mode how far the action goes. It is {@code approve} wherever a person must agree, whatever the policy says.
 * @param adjustments the settings that it changes
 * @param deletes how many deletes it counts as
 * @param waitsFor what must happen besides the time passing, each as the words that follow "It waits for"
 * @param share how much of the time the action would be in force
 * @param change null unless two plans were compared
 * @param was when the old policies would have done it, where both would
 */
public record PlannedAction(
        String resource,
        String name,
        Kind kind,
        String account,
        String group,
        String policy,
        Action action,
        Instant at,
        Mode mode,
        List<SettingChange> adjustments,
        long deletes,
        String reason,
        List<String> waitsFor,
        @Nullable Money monthlySaving,
        @JsonIgnore double share,
        @JsonIgnore Limits.Cap cap,
        @Nullable Change change,
        @Nullable Instant was) {
    static final Comparator<PlannedAction> SOONEST_FIRST = Comparator.comparing(PlannedAction::at)
            .thenComparing(PlannedAction::name)
            .thenComparing(PlannedAction::resource);

    /** An {@link Adjustment} for scripts, which should not see the names under which that is stored. */
    public record SettingChange(String setting, long from, long to) {}

    /** What an edit of the policies does to an action. */
    public enum Change {
        ADDED,
        SOONER,
        LATER,
        REMOVED;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    static PlannedAction of(
            Resource resource, Verdict verdict, Instant at, Mode mode, List<String> waitsFor, @Nullable Money saving) {
        return new PlannedAction(
                resource.id(),
                resource.name(),
                resource.kind(),
                resource.place().account(),
                resource.place().group(),
                verdict.policy(),
                verdict.action(),
                at,
                mode,
                verdict.plan().adjustments().stream()
                        .map(one -> new SettingChange(one.setting(), one.from(), one.to()))
                        .toList(),
                verdict.plan().deletes(),
                verdict.reason(),
                waitsFor,
                saving,
                requireNonNullElse(verdict.share(), 1.0),
                Limits.Cap.of(verdict),
                null,
                null);
    }

    Optional<PossibleSaving> possibleSaving() {
        return Optional.ofNullable(monthlySaving).map(monthly -> new PossibleSaving(action, monthly, share));
    }

    /** For a total: with the saving of a resize that comes before it added to its own. */
    PlannedAction countedWith(@Nullable PlannedAction resize) {
        Money first = resize != null && resize.at.isBefore(at) ? resize.monthlySaving : null;
        if (first == null || monthlySaving == null || !first.isLike(monthlySaving)) {
            return this;
        }
        Money both = new Money(first.amount().add(monthlySaving.amount()), first.currency(), first.basis());
        return with(waitsFor, both, change, was);
    }

    PlannedAction alsoWaitingFor(List<String> more) {
        return with(Stream.concat(waitsFor.stream(), more.stream()).toList(), monthlySaving, change, was);
    }

    PlannedAction as(Change difference, @Nullable Instant before) {
        return with(waitsFor, monthlySaving, difference, before);
    }

    private PlannedAction with(
            List<String> waits, @Nullable Money saving, @Nullable Change difference, @Nullable Instant before) {
        return new PlannedAction(
                resource,
                name,
                kind,
                account,
                group,
                policy,
                action,
                at,
                mode,
                adjustments,
                deletes,
                reason,
                waits,
                saving,
                share,
                cap,
                difference,
                before);
    }

    /** Whether the edit makes Fallow itself do this, or do it sooner. */
    public boolean widens() {
        return mode.acts() && !action.restores() && (change == Change.ADDED || change == Change.SOONER);
    }

    /** The action with the values that it sets, as in "scale (minimum nodes 2 to 0)". */
    public String what() {
        return action
                + (adjustments.isEmpty()
                        ? ""
                        : adjustments.stream()
                                // A disk's setting is named by the disk's whole id.
                                .map(one ->
                                        one.setting().replaceFirst("^/.*/", "") + " " + one.from() + " to " + one.to())
                                .collect(Collectors.joining(", ", " (", ")")));
    }
}
