package dev.fallow.pipeline.actuate;

import static java.util.Objects.requireNonNull;

import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.cloud.Cloud;
import dev.fallow.engine.Accruals;
import dev.fallow.engine.NoticeQueue;
import dev.fallow.engine.NoticeText;
import dev.fallow.engine.PendingRestores;
import dev.fallow.engine.Transaction;
import dev.fallow.engine.sizing.ResizeWatch;
import dev.fallow.engine.wake.Bookings;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Limits;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.Step;
import dev.fallow.rules.FindingLifecycle;
import dev.fallow.rules.plan.RestoreDecision;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ends an intent, updates its finding and its policy, and notifies people. */
final class ActionOutcomes {
    private static final int FAILURES_IN_A_ROW = 5;

    /** Failures must span this many resources, so that retries on one or two do not pause the whole policy. */
    private static final int FAILING_RESOURCES = 3;

    private ActionOutcomes() {}

    /** @param kept the monthly cost of the snapshot that the action left behind */
    static void succeeded(Transaction tx, Intent intent, Cloud.Aftermath aftermath, @Nullable Money kept) {
        String done = intent.action().done();
        String how = "It was " + done + ", and that was read back";
        Money saving = saving(intent);
        tx.tables().intents().save(intent.ended(Intent.State.SUCCEEDED, how, tx.now()));
        long entry =
                tx.log(AuditEntry.of(AuditEvent.ACTION_SUCCEEDED, how, intent).with("monthlySaving", saving));
        new Accruals(tx).confirm(intent, aftermath, kept, entry);
        ResizeWatch.confirmed(tx, intent);
        new Bookings(tx).confirm(intent);

        PendingRestores restores = new PendingRestores(tx);
        PendingRestore pending = restores.of(intent.subject());
        // A routine scheduled action needs no message.
        boolean notify = intent.cap() == Limits.Cap.ACTIONS && !isAnnouncedRoutine(tx, intent);
        if (intent.action().restores()) {
            notify = pending.failures() > 0 || pending.isAskedFor();
            restores.pay(intent);
        } else {
            restores.confirm(intent);
            tx.tables()
                    .findings()
                    .get(intent.finding())
                    .ifPresent(finding -> tx.resolve(finding, "It was " + done + " by Fallow"));
        }
        if (notify) {
            new NoticeQueue(tx).send(NoticeText.succeeded(tx.ids().next(), intent, tx.now(), saving), intent.policy());
        }
        tx.review(intent.subject().key());
    }

    /** A stop under learned hours comes every day, and its announcement says when the machine starts again. */
    private static boolean isAnnouncedRoutine(Transaction tx, Intent intent) {
        return intent.verdict().plan().restoreAt() != null
                && tx.config()
                        .policies()
                        .named(intent.policy())
                        .filter(policy ->
                                policy.startsBeforeWork() && !policy.grace().isZero())
                        .isPresent()
                && !intent.verdict().isRequested();
    }

    /** The planned saving, counting only the members that were really removed. */
    private static @Nullable Money saving(Intent intent) {
        Money planned = intent.verdict().monthlySaving();
        List<Member> removals = intent.verdict().plan().removals();
        if (planned == null || Member.cost(removals) == 0) {
            return planned;
        }
        Set<String> gone = requireNonNull(intent.work()).confirmedSteps().stream()
                .map(Step::target)
                .collect(Collectors.toSet());
        return planned.times(Member.cost(removals.stream()
                        .filter(member -> gone.contains(member.id()))
                        .toList())
                / Member.cost(removals));
    }

    /** @param unchanged whether the cloud certainly did nothing */
    static void failed(Transaction tx, Intent intent, String why, boolean worthRetrying, boolean unchanged) {
        if (unchanged) {
            retract(tx, intent);
        }
        fallShort(tx, intent.ended(Intent.State.FAILED, why, tx.now()), AuditEvent.ACTION_FAILED, worthRetrying);
    }

    static void uncertain(Transaction tx, Intent intent, String why) {
        fallShort(tx, intent.ended(Intent.State.UNCERTAIN, why, tx.now()), AuditEvent.ACTION_UNCERTAIN, false);
    }

    /**
     * Ends an action that is no longer wanted. If a call is unconfirmed, the outcome is uncertain instead of cancelled.
     */
    static void abandon(Transaction tx, Intent intent, String why) {
        Intent.Work work = intent.work();
        if (work != null && work.sends() > 0) {
            uncertain(
                    tx, intent, why + ", and the " + work.step().name() + " call that was sent before is unconfirmed");
        } else if (work != null && work.done() > 0 && intent.action().adjusts()) {
            succeeded(tx, intent, Cloud.Aftermath.NONE, null);
        } else {
            retract(tx, intent);
            tx.tables().intents().save(intent.ended(Intent.State.CANCELLED, why, tx.now()));
            tx.log(AuditEntry.of(AuditEvent.ACTION_CANCELLED, why, intent));
            tx.review(intent.subject().key());
        }
    }

    private static void retract(Transaction tx, Intent intent) {
        Intent.Work work = intent.work();
        if (work != null && work.done() == 0 && !intent.action().restores()) {
            new PendingRestores(tx).retract(intent);
        }
    }

    private static void fallShort(Transaction tx, Intent ended, AuditEvent event, boolean worthRetrying) {
        tx.tables().intents().save(ended);
        tx.log(AuditEntry.of(event, ended.note(), ended));
        if (ended.action().restores()) {
            restoreFailed(tx, ended);
        } else {
            Money wasted = ended.verdict().monthlySaving();
            tell(
                    tx,
                    ended,
                    Reason.phrase(
                            wasted == null ? "" : "Meanwhile it costs " + wasted + " a month that could be saved. ",
                            nextTry(tx, ended, worthRetrying)));
            tripIfFailing(tx, ended.policy());
        }
        tx.review(ended.subject().key());
    }

    /**
     * A schedule's restore is retried until it succeeds. A failed recreation is not, because the person can ask again.
     */
    private static void restoreFailed(Transaction tx, Intent ended) {
        PendingRestores restores = new PendingRestores(tx);
        PendingRestore restore = restores.of(ended.subject());
        if (restore.undoes() != null) {
            restores.save(PendingRestore.nothing(ended.subject()), "It could not be recreated");
            tell(tx, ended, Reason.valueOf("To have it tried again: " + NoticeText.command("undo", ended.subject())));
        } else if (!restore.isEmpty()) {
            tx.tables()
                    .restores()
                    .put(
                            ended.subject().key(),
                            restore.failed(ended.note(), RestoreDecision.retryAt(restore, tx.now())));
            if (restore.failures() == 0) {
                tell(tx, ended, NoticeText.stillTrying(ended));
            }
        }
    }

    private static Reason nextTry(Transaction tx, Intent ended, boolean worthRetrying) {
        Finding finding = tx.tables().findings().get(ended.finding()).orElse(null);
        if (finding == null || finding.consent() == null) {
            return Reason.valueOf("Fallow will not try again.");
        }
        Consent consent = FindingLifecycle.afterFailure(finding.consent(), worthRetrying, tx.now());
        tx.tables().findings().put(finding.with(consent));
        return consent.retryAt() == null
                ? Reason.valueOf("To have it tried again: fallow approve " + finding.id())
                : Reason.phrase("Fallow will try again on ", consent.retryAt(), ".");
    }

    private static void tripIfFailing(Transaction tx, String policy) {
        Instant since = tx.tables()
                .resumptions()
                .get(policy)
                .filter(time -> !Times.isAhead(time, tx.now()))
                .orElse(Instant.EPOCH);
        List<Intent> failures = tx.tables().intents().outcomes(policy, since, FAILURES_IN_A_ROW * 2).stream()
                .takeWhile(intent -> intent.state() != Intent.State.SUCCEEDED)
                .toList();
        if (failures.size() >= FAILURES_IN_A_ROW
                && failures.stream()
                                .map(intent -> intent.subject().key())
                                .distinct()
                                .count()
                        >= FAILING_RESOURCES) {
            tx.trip(policy, "Its last " + failures.size() + " actions failed");
        }
    }

    /** A failure gets a message of its own, whereas a success can be shown in the message that announced it. */
    private static void tell(Transaction tx, Intent ended, Reason next) {
        new NoticeQueue(tx).send(NoticeText.fellShort(tx.ids().next(), ended, List.of(next)), ended.policy());
    }
}
