package dev.fallow.pipeline.actuate;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.engine.Installation;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Limits;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Claims intents and runs them. Any number of threads may call it at once. */
public final class Actuator {
    private static final Logger LOG = System.getLogger(Actuator.class.getName());
    private static final Duration AFTER_A_FAULT = Duration.ofMinutes(1);

    private final Installation installation;
    private final Map<String, CloudTarget> targets;
    private final AdmissionControl admission;
    private final InstantSource wall;

    /** The lane of each intent that a thread here has picked, by the intent's id. */
    private final Map<String, String> running = new ConcurrentHashMap<>();

    private final Set<IntentLease> leases = ConcurrentHashMap.newKeySet();

    public Actuator(Installation installation, Map<String, CloudTarget> targets, Limits limits, InstantSource wall) {
        this.installation = installation;
        this.targets = targets;
        this.admission = new AdmissionControl(limits);
        this.wall = wall;
    }

    /** Runs one due intent of any lane until it ends or must wait. Returns whether there was one. */
    public boolean step() {
        if (dueByLane().keySet().stream().anyMatch(this::step)) {
            return true;
        }
        return openGates() && dueByLane().keySet().stream().anyMatch(this::step);
    }

    /** Lets waiting intents go on where their pause has ended or their limit has room, and says whether any did. */
    @CanIgnoreReturnValue
    boolean openGates() {
        Map<String, Long> room = installation
                .store()
                .read(tables -> admission.room(tables, installation.config(), installation.now(), wall.instant()));
        if (!room.isEmpty()) {
            installation
                    .store()
                    .update(tables ->
                            room.forEach((gate, most) -> tables.intents().admit(gate, most, wall.instant())));
        }
        return !room.isEmpty();
    }

    boolean step(String lane) {
        // Every start is sent before any is followed up, since both draw on the same quota.
        for (String id : installation
                .store()
                .read(tables ->
                        tables.intents().due(lane, Intent.isLaneOfRestores(lane), wall.instant(), busyIn(lane) + 1))) {
            if (running.putIfAbsent(id, lane) == null) {
                try {
                    IntentLease.claim(installation, wall, id).ifPresent(this::run);
                    return true;
                } finally {
                    running.remove(id);
                }
            }
        }
        return false;
    }

    Map<String, Integer> dueByLane() {
        return installation.store().read(tables -> tables.intents().dueByLane(wall.instant()));
    }

    int busyIn(String lane) {
        return Collections.frequency(running.values(), lane);
    }

    /** A slow read can outlast a lease, and another daemon would mistake that for a crash. */
    public void renewLeases() {
        leases.forEach(IntentLease::keepAlive);
    }

    private void run(IntentLease lease) {
        leases.add(lease);
        try {
            CloudTarget target = targets.get(lease.intent().subject().place().account());
            if (target == null
                    && installation
                            .config()
                            .accountSettings()
                            .watches(lease.intent().subject().place())) {
                lease.release(
                        lease.intent().waiting("It waits for a daemon that has its account", null),
                        Duration.ofSeconds(2));
            } else if (target == null) {
                lease.write(tx ->
                        ActionOutcomes.abandon(tx, lease.intent(), "Its account is no longer in the configuration"));
            } else {
                new ActionAttempt(installation, target, targets, admission, lease).run();
            }
        } catch (IntentLease.Lost e) {
            LOG.log(Level.DEBUG, () -> "Intent " + lease.intent().id() + " was called off or taken over");
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "Intent " + lease.intent().id() + " will be taken up again", e);
            lease.release(lease.intent().waiting("An internal fault; see the log", null), AFTER_A_FAULT);
        } finally {
            leases.remove(lease);
        }
    }
}
