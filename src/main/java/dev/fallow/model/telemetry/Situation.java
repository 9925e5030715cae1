package dev.fallow.model.telemetry;

import dev.fallow.model.booking.Demand;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Snooze;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.resource.Volume;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * All that is known of one resource. The rules decide from this and the time alone.
 *
 * @param histories the metrics of the resource, its members, its agent and its mounts, by key
 * @param snoozes on the resource, its members and its disks
 * @param actions the latest actions that Fallow started on it, newest first
 */
public record Situation(
        Signal.Observation observation,
        StateTrack track,
        Map<String, MetricHistory> histories,
        GuestState guest,
        List<Snooze> snoozes,
        PendingRestore restore,
        List<Intent> actions,
        List<BudgetStatus> budgetStatuses,
        Map<String, GuestState> memberGuests,
        PastWork pastWork,
        Demand demand) {

    public Situation(
            Signal.Observation observation,
            StateTrack track,
            Map<String, MetricHistory> histories,
            GuestState guest,
            List<Snooze> snoozes,
            PendingRestore restore,
            List<Intent> actions) {
        this(
                observation,
                track,
                histories,
                guest,
                snoozes,
                restore,
                actions,
                List.of(),
                Map.of(),
                PastWork.NONE,
                Demand.NONE);
    }

    public Situation under(List<BudgetStatus> budgets) {
        return with(copy -> copy.budgetStatuses = budgets);
    }

    public Situation seeingInto(Map<String, GuestState> members) {
        return with(copy -> copy.memberGuests = members);
    }

    public Situation remembering(PastWork past) {
        return with(copy -> copy.pastWork = past);
    }

    /** @param latest the latest actions, which tell a booking's start from one by hand */
    public Situation facing(Demand wanted, List<Intent> latest) {
        return with(copy -> {
            copy.demand = wanted;
            copy.actions = latest;
        });
    }

    /** Its members that have an agent. */
    public Stream<Situation> membersSeenInto() {
        return resource().capacity().members().stream()
                .filter(member -> memberGuests.containsKey(member.key()))
                .map(this::of);
    }
    /** The situation of a resource that was read once, and has no stored state. */
    public static Situation atFirstSight(
            Resource resource, Map<String, MetricHistory> histories, GuestState guest, Instant now) {
        Signal.Observation observation = new Signal.Observation(resource, now, now, false);
        return new Situation(
                observation,
                StateTrack.first(observation),
                histories,
                guest,
                List.of(),
                PendingRestore.nothing(ResourceRef.of(resource)),
                List.of());
    }

    public Resource resource() {
        return observation.resource();
    }

    public MetricHistory history() {
        return history(resource().key());
    }

    public MetricHistory history(String key) {
        return histories.getOrDefault(key, MetricHistory.NONE);
    }

    public Situation of(Member member) {
        return ofPart(member.within(resource()));
    }

    public Situation of(Volume volume) {
        return ofPart(volume.within(resource()));
    }

    private Situation ofPart(Resource part) {
        Situation alone = atFirstSight(
                part, histories, memberGuests.getOrDefault(part.key(), GuestState.UNSEEN), observation.at());
        return new Situation(alone.observation, alone.track, histories, alone.guest, snoozes, alone.restore, List.of());
    }

    public Situation owing(PendingRestore now) {
        return with(copy -> copy.restore = now);
    }

    private Situation with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return new Situation(
                observation,
                track,
                histories,
                guest,
                snoozes,
                copy.restore,
                copy.actions,
                copy.budgetStatuses,
                copy.memberGuests,
                copy.pastWork,
                copy.demand);
    }

    /** The components that a copy can change. */
    private final class Copy {
        PendingRestore restore = restore();
        List<Intent> actions = actions();
        List<BudgetStatus> budgetStatuses = budgetStatuses();
        Map<String, GuestState> memberGuests = memberGuests();
        PastWork pastWork = pastWork();
        Demand demand = demand();
    }
}
