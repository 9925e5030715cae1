package dev.fallow.model.finding;

import dev.fallow.model.StoredAs;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Waste;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.Setting;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one policy whose conditions are true or unknown for a resource.
 *
 * @param summary one line that explains the status
 * @param reasons one for each condition, each hold and each thing that could not be read
 * @param concerns what a person should fix, such as a keep tag that cannot be read
 * @param share how much of the time its action would be in force, from 0 to 1; null where it has no saving
 * @param overruledBy the policy that decides about this resource instead
 * @param recheckAt when the verdict could change even if no signal arrives
 */
public record Verdict(
        String policy,
        String policyVersion,
        Action action,
        Status status,
        @StoredAs("reason") Reason summary,
        @StoredAs("evidence") List<Reason> reasons,
        @StoredAs("warnings") List<Reason> concerns,
        @Nullable Money monthlySaving,
        @Nullable Double share,
        @Nullable String overruledBy,
        @Nullable Instant recheckAt,
        ActionPlan plan,
        @Nullable Waste waste) {

    public static Verdict restoring(
            String policy, String policyVersion, Action action, List<Reason> evidence, ActionPlan plan) {
        return new Verdict(
                policy,
                policyVersion,
                action,
                Status.DUE,
                Reason.all(evidence),
                evidence,
                List.of(),
                null,
                null,
                null,
                null,
                plan,
                null);
    }

    /** Whether a person asked for the action, so that it needs no notice. */
    public boolean isRequested() {
        return reasons.stream().anyMatch(reason -> reason.code() == ReasonCode.STOP_REQUESTED);
    }

    public Verdict saving(Money monthly) {
        return new Verdict(
                policy,
                policyVersion,
                action,
                status,
                summary,
                reasons,
                concerns,
                monthly,
                share,
                overruledBy,
                recheckAt,
                plan,
                waste);
    }

    /** The settings that its action changes. The power state counts as a setting. */
    public List<Adjustment> changes() {
        return switch (action) {
            case STOP -> List.of(new Adjustment(Setting.POWER, 1, 0));
            case START -> List.of(new Adjustment(Setting.POWER, 0, 1));
            case REPORT, GROW_DISK, SET_IDLE_SHUTDOWN, SCALE, RESIZE, CANCEL, DELETE, PUT_BACK, RECREATE ->
                plan.adjustments();
        };
    }

    public String reason() {
        return summary.toString();
    }

    public List<String> evidence() {
        return Sentences.of(reasons, null);
    }

    public List<String> warnings() {
        return Sentences.of(concerns, null);
    }

    /** Whether a notice may be sent now. */
    public boolean isAnnounceable() {
        return status == Status.DUE || plan.imminent();
    }
}
