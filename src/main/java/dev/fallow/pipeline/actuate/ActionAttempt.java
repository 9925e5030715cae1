package dev.fallow.pipeline.actuate;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.engine.Installation;
import dev.fallow.engine.LateCalls;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Continues an intent from its stored state, until it ends or must wait. Before each call it makes a fresh check and
 * records the call. A call counts as done only when its effect has been read back.
 */
final class ActionAttempt {
    private static final int MOST_SENDS = 3;

    /** How long a call whose reply was lost is given to show its effect, before it is sent again. */
    private static final Duration LANDING = Duration.ofSeconds(30);

    private static final Duration READ_BACK = Duration.ofMinutes(10);

    /** A large disk's snapshot can take hours. */
    private static final Duration LONGEST_OPERATION = Duration.ofHours(12);

    private static final Duration LONGEST_STALL = Duration.ofMinutes(15);
    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(2);
    private static final Duration BETWEEN_STEPS = Duration.ofSeconds(10);
    private static final Duration AFTER_A_FAILED_READ = Duration.ofSeconds(15);

    private final Installation installation;
    private final CloudTarget target;
    private final Map<String, CloudTarget> targets;
    private final Changes changes;
    private final AdmissionControl admission;
    private final IntentLease lease;
    private boolean waiting;

    ActionAttempt(
            Installation installation,
            CloudTarget target,
            Map<String, CloudTarget> targets,
            AdmissionControl admission,
            IntentLease lease) {
        this.installation = installation;
        this.target = target;
        this.targets = targets;
        this.changes = target.changes();
        this.admission = admission;
        this.lease = lease;
    }

    void run() {
        while (!waiting && lease.intent().endedAt() == null) {
            Intent.Work work = lease.intent().work();
            Intent.Call call = work == null ? null : work.call();
            try {
                if (work == null || call == null) {
                    checkAndSend(work);
                } else if (age(call).compareTo(LONGEST_OPERATION) > 0 && !isReached(work)) {
                    lease.write(tx -> ActionOutcomes.uncertain(
                            tx,
                            lease.intent(),
                            "The " + work.step().name() + " call was not confirmed within "
                                    + Times.say(LONGEST_OPERATION)));
                } else if (call.operation() != null && age(call).compareTo(LONGEST_OPERATION) <= 0) {
                    answer(work, changes.poll(call.operation()), call.at());
                } else {
                    readBack(work, call);
                }
            } catch (CloudFailure e) {
                stall("The cloud cannot be read: " + e.reason(), call != null);
            }
        }
    }

    /**
     * Retries an action whose resource cannot be read, and fails it after a time. A call in flight has its own
     * deadline.
     */
    private void stall(String why, boolean callIsOut) {
        Instant since = requireNonNullElse(lease.intent().stalledAt(), lease.wallTime());
        Duration stalled = Duration.between(since, lease.wallTime());
        if (!callIsOut && stalled.compareTo(LONGEST_STALL) > 0) {
            Intent.Work work = lease.intent().work();
            lease.write(tx -> {
                if (work != null && work.sends() > 0) {
                    ActionOutcomes.abandon(tx, lease.intent(), why);
                } else {
                    ActionOutcomes.failed(tx, lease.intent(), why, true, false);
                }
            });
        } else {
            lease.release(
                    lease.intent().waiting(why, since),
                    AFTER_A_FAILED_READ.plus(
                            Collections.min(List.of(stalled, LONGEST_STALL)).dividedBy(4)));
            waiting = true;
        }
    }

    private void checkAndSend(Intent.@Nullable Work work) {
        if (isKeptWaiting() || awaitsItsWebhook()) {
            return;
        }
        FreshCheck check = FreshCheck.take(installation, target, targets, lease.intent(), lease::wallTime);
        if (work != null && check.firstStepIsUndone()) {
            String why = "The effect of its " + work.steps().get(0).name() + " call is no longer there";
            lease.write(tx -> ActionOutcomes.failed(tx, lease.intent(), why, false, false));
            return;
        }
        if (work != null && work.sends() > 0 && effect(work.step()) != Changes.Effect.ABSENT) {
            // The call whose reply was lost has taken effect after all.
            lease.save(work.accepted(lease.wallTime(), null));
            return;
        }
        Optional<Step> step = lease.decide(
                tx -> new SendAuthorization(tx, changes, admission).grant(lease.intent(), check, lease.wallTime()));
        if (step.isPresent()) {
            send(step.get());
        } else if (lease.intent().endedAt() == null && !isKeptWaiting()) {
            pause("The fresh check is out of date, so it is made again", SHORTEST_WAIT);
        }
    }

    private void send(Step step) {
        Changes.Reply reply = changes.send(lease.intent().subject().kind(), step);
        try {
            answer(requireNonNull(lease.intent().work()), reply, lease.wallTime());
        } catch (IntentLease.Lost e) {
            if (!(reply instanceof Changes.Reply.Throttled || reply instanceof Changes.Reply.Refused)
                    && !lease.intent().action().restores()) {
                FreshCheck after = readAfterwards();
                installation.update(tx -> {
                    // This must run before the new read is stored, while the findings still describe the running
                    // machine.
                    new LateCalls(tx).answeredLate(lease.intent(), !(reply instanceof Changes.Reply.Lost));
                    after.record(tx);
                    tx.review(lease.intent().subject().key());
                });
            }
            throw e;
        }
    }

    private void answer(Intent.Work work, Changes.Reply reply, Instant sentAt) {
        if (reply instanceof Changes.Reply.Running running) {
            lease.save(work.accepted(sentAt, running.operation()));
            pause("The cloud is carrying out the " + work.step().name() + " call", running.pollAfter());
        } else if (reply instanceof Changes.Reply.Throttled throttled) {
            lease.save(work.unsent());
            pause("The cloud asked Fallow to slow down", throttled.retryAfter());
        } else if (reply instanceof Changes.Reply.Unreadable unreadable) {
            watchWithoutOperation(work, unreadable.reason(), sentAt);
        } else if (reply instanceof Changes.Reply.Lost lost) {
            pause("The " + work.step().name() + " call got no usable reply: " + lost.reason(), SHORTEST_WAIT);
        } else if (reply instanceof Changes.Reply.Refused refused
                && (work.sends() == 1 || effect(work.step()) == Changes.Effect.ABSENT)) {
            lease.write(tx -> ActionOutcomes.failed(
                    tx,
                    lease.intent(),
                    refused.reason(),
                    refused.worthRetrying(),
                    work.sends() == 1 && !requireNonNull(work.call()).accepted()));
        } else {
            // The call finished, or was refused only because an earlier send is taking effect.
            lease.save(work.accepted(lease.wallTime(), null));
        }
    }

    /** The operation may still be running, so an effect that does not show is no proof of failure. */
    private void watchWithoutOperation(Intent.Work work, String why, Instant sentAt) {
        Changes.Effect effect = effect(work.step());
        Duration age = Duration.between(sentAt, lease.wallTime());
        String what = "The cloud does not say how the " + work.step().name() + " call is going (" + why + ")";
        if (effect == Changes.Effect.REACHED) {
            confirm(work);
        } else if (effect == Changes.Effect.UNDER_WAY || age.compareTo(READ_BACK) < 0) {
            pause(what, untilNextRead(age));
        } else {
            lease.write(tx -> ActionOutcomes.uncertain(
                    tx, lease.intent(), what + ", and its effect did not show within " + Times.say(READ_BACK)));
        }
    }

    private static Duration untilNextRead(Duration age) {
        return Collections.min(List.of(SHORTEST_WAIT.plus(age.dividedBy(10)), Duration.ofMinutes(1)));
    }

    private void readBack(Intent.Work work, Intent.Call call) {
        Changes.Effect effect = effect(work.step());
        Duration age = age(call);
        String name = work.step().name();
        if (effect == Changes.Effect.REACHED) {
            confirm(work);
        } else if (effect == Changes.Effect.UNDER_WAY || age.compareTo(call.accepted() ? READ_BACK : LANDING) < 0) {
            pause("Reading back the effect of the " + name + " call", untilNextRead(age));
        } else if (call.accepted()) {
            lease.write(tx -> ActionOutcomes.failed(
                    tx,
                    lease.intent(),
                    "The cloud accepted the " + name + " call, but its effect did not show within "
                            + Times.say(READ_BACK),
                    true,
                    false));
        } else if (work.sends() >= MOST_SENDS) {
            FreshCheck after = readAfterwards();
            lease.write(tx -> {
                after.record(tx);
                ActionOutcomes.uncertain(
                        tx,
                        lease.intent(),
                        "The " + name + " call was sent " + MOST_SENDS + " times, with no reply and no effect");
            });
        } else {
            lease.save(work.unanswered());
        }
    }

    private void confirm(Intent.Work work) {
        Intent confirmed = lease.intent().with(work.confirmed());
        if (work.done() + 1 < work.steps().size()) {
            lease.write(tx -> {
                tx.tables().intents().save(confirmed);
                tx.log(AuditEntry.of(
                                AuditEvent.ACTION_PROGRESSED,
                                "Confirmed the " + work.step().name(),
                                confirmed)
                        .with("made", work.step().target()));
            });
            return;
        }
        FreshCheck after = readAfterwards();
        Cloud.Aftermath aftermath = target.cloud().aftermath(confirmed, installation.now());
        Money kept = target.prices().total(aftermath.kept(), installation.now());
        lease.write(tx -> {
            after.record(tx);
            ActionOutcomes.succeeded(tx, confirmed, aftermath, kept);
        });
    }

    private FreshCheck readAfterwards() {
        return FreshCheck.afterwards(installation, target, lease.intent(), lease.wallTime());
    }

    private boolean isKeptWaiting() {
        Optional<AdmissionControl.Wait> wait = installation
                .store()
                .read(tables -> admission.check(tables, installation.config(), lease.intent(), installation.now()));
        if (wait.isPresent() && lease.intent().state() == Intent.State.QUEUED) {
            lease.park(
                    lease.intent().waiting(wait.get().reason(), null),
                    wait.get().gate());
            waiting = true;
        } else {
            // A review cannot end an intent that has started, so that one must keep looking for itself.
            wait.ifPresent(kept -> pause(kept.reason(), BETWEEN_STEPS));
        }
        return wait.isPresent();
    }

    private boolean isReached(Intent.Work work) {
        try {
            return effect(work.step()) == Changes.Effect.REACHED;
        } catch (CloudFailure e) {
            return false;
        }
    }

    private Changes.Effect effect(Step step) {
        return changes.effect(step, lease.intent());
    }

    private Duration age(Intent.Call call) {
        return Duration.between(call.at(), lease.wallTime());
    }

    private void pause(String why, Duration wait) {
        lease.release(lease.intent().waiting(why, null), wait);
        waiting = true;
    }

    /** It is asked only once no pause or cap is in the way, so that nothing is drained for an action that cannot go ahead. */
    private boolean awaitsItsWebhook() {
        // The limits are checked again in the transaction that takes a place, since another thread may have taken the
        // last one.
        Optional<BeforeGate.Wait> wait = BeforeGate.of(installation.config(), lease.intent())
                .flatMap(before -> lease.decide(tx -> admission
                        .check(tx.tables(), tx.config(), lease.intent(), tx.now())
                        .map(kept -> new BeforeGate.Wait(kept.reason(), SHORTEST_WAIT))
                        .or(() -> BeforeGate.check(tx, lease.intent(), before, lease.wallTime()))));
        wait.ifPresent(kept -> pause(kept.reason(), kept.retryAfter()));
        return wait.isPresent();
    }
}
