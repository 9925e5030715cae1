package dev.fallow.engine.wake;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.SituationLoader;
import dev.fallow.model.Truth;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.telemetry.Situation;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Environment;
import dev.fallow.policy.Policy;
import dev.fallow.rules.Coverage;
import dev.fallow.rules.plan.RestoreDecision;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether one resource is up, asleep or between the two. It goes by power and settings, so it serves every kind that can stop or scale. */
public final class Sleeper {
    private static final int ACTIONS_READ = 20;

    private final Tables tables;
    private final ActiveConfiguration config;
    private final TrackedResource tracked;
    private final Instant now;
    private final PendingRestore restore;
    private final @Nullable Intent intent;

    public Sleeper(Tables tables, ActiveConfiguration config, TrackedResource tracked, Instant now) {
        this.tables = tables;
        this.config = config;
        this.tracked = tracked;
        this.now = now;
        restore = tables.restores()
                .get(resource().key())
                .orElseGet(() -> PendingRestore.nothing(ResourceRef.of(resource())));
        intent = tables.intents().openOn(resource().key()).orElse(null);
    }

    /** Empty for a resource that is gone. */
    public static Optional<Sleeper> of(Tables tables, ActiveConfiguration config, String key, Instant now) {
        return tables.resources()
                .get(key)
                .filter(tracked -> tracked.goneAt() == null)
                .map(tracked -> new Sleeper(tables, config, tracked, now));
    }

    public Resource resource() {
        return tracked.resource();
    }

    public Instant seenAt() {
        return tracked.observation().at();
    }

    /** Whether what is known of it comes from a direct read after that time. An index can lag, however lately it was polled. */
    public boolean wasReadAfter(Instant time) {
        return tracked.observation().direct()
                && seenAt().isAfter(time)
                && !resource().isInDoubt();
    }

    public PendingRestore restore() {
        return restore;
    }

    public Optional<Intent> intent() {
        return Optional.ofNullable(intent);
    }

    /** The acting policies that stop or scale it. The one that last did so counts even if its expression is now false. */
    public List<Policy> policies() {
        List<Policy> covering = Coverage.of(config.rulebook(), resource(), now);
        return !covering.isEmpty()
                ? covering
                : tables.intents().startedOn(resource().key(), 1).stream()
                        .flatMap(last -> config.policies().named(last.policy()).stream())
                        .filter(policy -> Coverage.reaches(policy, resource()))
                        .toList();
    }

    /** Why nobody may start or stop it through Fallow, if that is so. */
    public Optional<String> whyUnmanaged() {
        if (!Environment.canSleep(resource().kind())) {
            return Optional.of(
                    "Fallow cannot stop or scale a " + resource().kind().noun());
        }
        if (!config.accountSettings().enforces(resource().place())) {
            return Optional.of("account " + resource().place().account() + " does not say enforce: true");
        }
        return policies().isEmpty()
                ? Optional.of("no policy in mode enforce or approve stops or scales it")
                : Optional.empty();
    }

    /** Whether a start would change it. */
    public boolean isAsleep() {
        return isOff() || isLowered();
    }

    public boolean isUp() {
        return !isAsleep() && !isChanging();
    }

    /** Whether a call to stop or start it is out, from Fallow or from anyone else. */
    public boolean isChanging() {
        return power() == PowerState.STARTING
                || power() == PowerState.STOPPING
                || (intent != null && intent.work() != null && (isSleep(intent) || isWaking(intent)));
    }

    /** Whether it may still be using the members that started before it. What cannot be read counts as running, and so does a cluster that runs a job with its minimum lowered. */
    public boolean mayBeRunning() {
        return isChanging()
                || isStartWanted()
                || resource().isInDoubt()
                || (power() == PowerState.NONE
                        ? resource().usage().work() != null
                                || (resource().capacity().nodes() > 0 && !isLowered())
                        : !isOff());
    }

    /** Whether it is not up yet, and is on its way or due to be. */
    public boolean isStartWanted() {
        if (isUp()) {
            return false;
        }
        if (power() == PowerState.STARTING || (intent != null && isWaking(intent))) {
            return true;
        }
        Situation situation = SituationLoader.stored(tables, config.policies(), tracked, now);
        return situation.demand().bookings().stream()
                        .anyMatch(booking -> booking.keepsUp(now) && booking.state() != Booking.State.SETTLED)
                || RestoreDecision.wantsUp(config.rulebook(), situation, now);
    }

    /** Whether a stop is queued or under way. */
    public boolean isStopping() {
        return power() == PowerState.STOPPING || (intent != null && isSleep(intent));
    }

    /** The cloud's reason, while a start that failed waits for its next try. */
    public Optional<String> startProblem() {
        return Optional.ofNullable(restore.problem()).filter(any -> isStartWanted());
    }

    /** What a start must change that no pending restore would: a stop by someone else, or one by a policy that does not restore. */
    public List<PendingRestore.Owed> notYetOwed(String policy) {
        return Stream.concat(
                        Stream.of(new Adjustment(Setting.POWER, 1, 0)).filter(any -> isOff()),
                        loweredByLatestActions().stream())
                .filter(change -> restore.of(change.setting())
                        .filter(owed -> owed.left() == change.to() && power() != PowerState.POWERED_OFF)
                        .isEmpty())
                .map(change -> new PendingRestore.Owed(
                        policy, change.setting(), change.from(), change.to(), now, null, null, Booking.Type.START))
                .toList();
    }

    private PowerState power() {
        return resource().usage().power();
    }

    private boolean isOff() {
        return power() == PowerState.STOPPED || power() == PowerState.POWERED_OFF;
    }

    private boolean isLowered() {
        return restore.owed().stream()
                        .anyMatch(owed -> !owed.setting().equals(Setting.POWER)
                                && RestoreDecision.wakes(owed, resource())
                                && shows(owed.setting(), owed.left()))
                || !loweredByLatestActions().isEmpty();
    }

    /** Each setting that Fallow lowered and that is still so, with the value that it had before the first of those actions. */
    private List<Adjustment> loweredByLatestActions() {
        if (resource().capacity().settings().isEmpty()) {
            return List.of();
        }
        Map<String, Adjustment> changes = new TreeMap<>();
        tables.intents().startedOn(resource().key(), ACTIONS_READ).stream()
                .filter(action -> action.state() == Intent.State.SUCCEEDED
                        && action.action().adjusts())
                .takeWhile(action ->
                        action.action() == Action.SCALE && action.subject().isSameAs(resource()) != Truth.FALSE)
                .flatMap(action -> action.changes().stream())
                .forEach(change -> changes.merge(
                        change.setting(),
                        change,
                        (later, earlier) -> earlier.to() == later.from()
                                ? new Adjustment(later.setting(), earlier.from(), later.to())
                                : later));
        List<Adjustment> lowered = changes.values().stream()
                .filter(change -> change.to() < change.from() && shows(change.setting(), change.to()))
                .toList();
        return lowered.stream().anyMatch(this::removesCapacity) ? lowered : List.of();
    }

    /** A policy that has only trimmed a maximum or an idle time for good has not put the resource to sleep. */
    private boolean removesCapacity(Adjustment change) {
        return resource()
                .capacity()
                .setting(change.setting())
                .map(setting -> switch (setting.role()) {
                    case FLOOR, PINNED_CEILING, SPOT_TARGET, REGULAR_TARGET -> true;
                    case CEILING -> change.to() == 0;
                    case SIZE, IDLE_TIME, IDLE_SHUTDOWN -> false;
                })
                .orElse(false);
    }

    private boolean shows(String setting, long value) {
        return RestoreDecision.value(resource(), setting).equals(Optional.of(value));
    }

    /** False for a pre-warm, which scales up. */
    static boolean isSleep(Intent intent) {
        return intent.action() == Action.STOP || (intent.action() == Action.SCALE && lowers(intent));
    }

    /** False for the end of a pre-warm. */
    static boolean isWaking(Intent intent) {
        return intent.action() == Action.START || (intent.action() == Action.PUT_BACK && !lowers(intent));
    }

    private static boolean lowers(Intent intent) {
        return intent.changes().stream().anyMatch(change -> change.to() < change.from())
                || !intent.verdict().plan().removals().isEmpty();
    }
}
