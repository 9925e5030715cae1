package dev.fallow.plan;

import com.google.common.collect.Maps;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.booking.Demand;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.money.Waste;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.Capacity;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.resource.Usage;
import dev.fallow.model.sizing.Sizing;
import dev.fallow.model.telemetry.Signal;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.StateTrack;
import dev.fallow.policy.PolicySet;
import dev.fallow.rules.Rules;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One resource during a forecast. It changes only through Fallow's own actions and through bookings. */
final class SimulatedResource {
    private final ResourceState start;
    private final Instant now;
    private final List<Booking> bookings;
    private final List<PendingRestore.Owed> notYetOwed;

    private Situation measured;
    private boolean hasPast;
    private Resource resource;
    private StateTrack track;
    private PendingRestore restore;
    /** What a start adds to its cost. */
    private @Nullable Money runningCost;

    SimulatedResource(ResourceState start, PolicySet policies, Instant now) {
        this.start = start;
        this.now = now;
        measured = start.situation();
        hasPast = Rules.needsPast(policies, measured, now);
        resource = measured.resource();
        // Time in which nobody saw the resource counts toward no waiting period.
        track = isStale() ? measured.track().after(measured.observation(), seenAt(now)) : measured.track();
        restore = measured.restore();
        bookings = new ArrayList<>(measured.demand().bookings());
        notYetOwed = new ArrayList<>(start.notYetOwed());
        runningCost = resource.usage().power() == PowerState.STOPPED
                ? lastTaken(Action.STOP).map(Verdict::waste).map(Waste::monthly).orElse(null)
                : resource.runningCost();
    }

    Resource resource() {
        return resource;
    }

    Instant stateSince() {
        return track.stateSince();
    }

    boolean isStale() {
        return now.isAfter(measured.observation().goodUntil());
    }

    /** The verdict of the latest such action that Fallow really took on it. */
    Optional<Verdict> lastTaken(Action action) {
        return start.situation().actions().stream()
                .filter(intent -> intent.action() == action && intent.state() == Intent.State.SUCCEEDED)
                .map(Intent::verdict)
                .findFirst();
    }

    void owe(PendingRestore remaining) {
        restore = remaining;
    }

    Situation situationAt(Instant time, PolicySet policies) {
        Situation situation = situationAt(time);
        if (hasPast || !Rules.needsPast(policies, situation, time)) {
            return situation;
        }
        hasPast = true;
        measured = start.withPast().get();
        return situationAt(time);
    }

    private Situation situationAt(Instant time) {
        Duration ahead = Duration.between(now, time);
        return new Situation(
                seenAt(time),
                track,
                Map.copyOf(Maps.transformValues(measured.histories(), history -> Extrapolation.of(history, time))),
                Extrapolation.of(measured.guest(), ahead),
                measured.snoozes(),
                restore,
                start.situation().actions(),
                measured.budgetStatuses(),
                Maps.transformValues(measured.memberGuests(), guest -> Extrapolation.of(guest, ahead)),
                measured.pastWork(),
                new Demand(List.copyOf(bookings), measured.demand().headStart()));
    }

    private Signal.Observation seenAt(Instant time) {
        return new Signal.Observation(
                resource, time, time, measured.observation().direct());
    }

    Stream<Instant> bookingTimes() {
        return bookings.stream()
                .filter(Booking::isLive)
                .flatMap(booking ->
                        Stream.of(booking.span().from(), booking.span().until()));
    }

    /** A start replaces a stop that has not happened yet, and a stop ends the bookings that are on. */
    void beginBookings(Instant time) {
        for (Booking booking : List.copyOf(bookings)) {
            boolean stops = booking.type() == Booking.Type.STOP;
            boolean begins =
                    booking.state() == Booking.State.UPCOMING || (booking.state() == Booking.State.PENDING && !stops);
            if (!begins || !booking.span().contains(time)) {
                continue;
            }
            bookings.replaceAll(other -> other.equals(booking)
                    ? other.in(stops ? Booking.State.PENDING : Booking.State.SETTLED)
                    : other.asksForStop(time) || (stops && other.keepsUp(time)) ? other.ended(time) : other);
            if (!stops) {
                restore = restore.owing(Stream.concat(notYetOwed.stream(), restore.owed().stream())
                        .toList());
                notYetOwed.clear();
            }
        }
    }

    void endStopRequests(Instant time) {
        bookings.replaceAll(booking -> booking.asksForStop(time) ? booking.ended(time) : booking);
    }

    /** Takes the action at once, and with success. */
    void apply(Verdict verdict, Instant time) {
        Signal.Observation before = seenAt(time);
        resource = resource.toBuilder()
                .cautions(resource.cautions().stream()
                        .filter(caution -> caution.type() != Caution.Type.CHANGING)
                        .toList())
                .build();
        Action action = verdict.action();
        if (action == Action.STOP || action == Action.START) {
            switchPower(action == Action.START);
            track = track.after(before, seenAt(time));
        } else if (action.adjusts()) {
            if (action == Action.RESIZE) {
                priceAtNewSize(verdict.plan());
            }
            adjust(verdict.plan(), action.restores());
            track = action.restores() ? track.adjusted(time, false) : track;
        }
        for (Adjustment change : verdict.changes()) {
            long original = restore.of(change.setting())
                    .map(PendingRestore.Owed::original)
                    .orElse(change.from());
            Instant dueAt = verdict.plan().restoreAt();
            List<PendingRestore.Owed> owed = new ArrayList<>(restore.owed());
            Stream.of(owed, notYetOwed)
                    .forEach(list -> list.removeIf(one -> one.setting().equals(change.setting())));
            if (dueAt != null) {
                owed.add(new PendingRestore.Owed(
                        verdict.policy(),
                        change.setting(),
                        original,
                        change.to(),
                        dueAt,
                        null,
                        null,
                        verdict.isRequested() ? Booking.Type.STOP : null));
            } else if (action == Action.STOP || action == Action.SCALE) {
                notYetOwed.add(new PendingRestore.Owed(
                        verdict.policy(),
                        change.setting(),
                        original,
                        change.to(),
                        time,
                        null,
                        null,
                        Booking.Type.START));
            }
            restore = new PendingRestore(restore.subject(), owed, null);
        }
    }

    private void priceAtNewSize(ActionPlan plan) {
        Sizing sizing = resource.capacity().sizing();
        if (sizing != null) {
            sizing.after(plan.adjustments()).map(sizing::savedBy).ifPresent(saved -> {
                runningCost =
                        runningCost == null || saved.isEmpty() ? null : runningCost.times(1 - saved.getAsDouble());
                price(resource.usage().power() != PowerState.STOPPED);
            });
        }
    }

    private void switchPower(boolean on) {
        Usage usage = resource.usage();
        resource = resource.toBuilder()
                .usage(new Usage(
                        on ? PowerState.RUNNING : PowerState.STOPPED,
                        usage.orphaned(),
                        usage.evidence(),
                        null,
                        usage.createdAt(),
                        null))
                .build();
        price(on);
    }

    private void price(boolean on) {
        Money monthly = resource.monthlyCost();
        Money before = resource.runningCost();
        Money after = on || runningCost == null ? runningCost : runningCost.times(0);
        Money total = monthly != null
                        && before != null
                        && after != null
                        && monthly.currency().equals(after.currency())
                ? new Money(
                        monthly.amount().subtract(before.amount()).add(after.amount()), after.currency(), after.basis())
                : after;
        resource = resource.toBuilder().cost(total, after).build();
    }

    private void adjust(ActionPlan plan, boolean restoring) {
        Capacity capacity = resource.capacity();
        List<Setting> settings = capacity.settings().stream()
                .map(one -> new Setting(
                        one.name(),
                        one.role(),
                        one.part(),
                        plan.target(one.name(), one.value()),
                        one.least(),
                        one.fixed()))
                .toList();
        // A minimum that is put back brings its nodes back.
        long nodes = settings.stream()
                .filter(setting -> restoring && setting.role() == Setting.Role.FLOOR)
                .mapToLong(Setting::value)
                .reduce(capacity.nodes(), Math::max);
        List<Member> members = capacity.members().stream()
                .filter(member -> !plan.removals().contains(member))
                .toList();
        resource = resource.toBuilder()
                .capacity(new Capacity(nodes, settings, members, capacity.volumes(), capacity.sizing()))
                .build();
    }
}
