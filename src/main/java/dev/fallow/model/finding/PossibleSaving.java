package dev.fallow.model.finding;

import static java.util.Objects.requireNonNullElse;

import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What an action would save in a month. A cluster's price includes its pools' nodes, so shrinking a pool saves nothing
 * more while the cluster is stopped. Every total of possible savings applies that rule through {@link #besides}.
 *
 * @param share how much of the time the action would be in force, from 0 to 1
 */
public record PossibleSaving(Action action, Money monthly, double share) {
    public static final String WHY_LESS =
            "Its saving leaves out the hours in which another policy would stop its cluster";

    /** Empty where the verdict has no saving, or another policy decides instead. */
    public static Optional<PossibleSaving> of(Verdict verdict) {
        return Optional.ofNullable(verdict.monthlySaving())
                .filter(any -> verdict.overruledBy() == null)
                .map(monthly ->
                        new PossibleSaving(verdict.action(), monthly, requireNonNullElse(verdict.share(), 1.0)));
    }

    /**
     * The part of this saving that the others do not already count. Two schedules are taken to overlap as far as they
     * can, so that the total is never too high.
     *
     * @param ofWhole the savings on the resource whose price includes this one's; see {@link Kind#pricedWithin}
     */
    public Money besides(Stream<PossibleSaving> ofWhole) {
        double stopped = ofWhole.filter(whole -> whole.action == Action.STOP)
                .mapToDouble(PossibleSaving::share)
                .max()
                .orElse(0);
        return share == 0 ? monthly : monthly.times(Math.max(0, share - stopped) / share);
    }
}
