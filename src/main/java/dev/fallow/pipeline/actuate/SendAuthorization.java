package dev.fallow.pipeline.actuate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.engine.Accruals;
import dev.fallow.engine.NoticeText;
import dev.fallow.engine.PendingRestores;
import dev.fallow.engine.Transaction;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.ClearedAction;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Step;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Evaluates the resource again and, in the same transaction, records the call that is about to be sent. */
record SendAuthorization(Transaction tx, Changes changes, AdmissionControl admission) {
    /** @return the call to send; empty if the intent has ended or must wait */
    Optional<Step> grant(Intent intent, FreshCheck check, Instant wallTime) {
        check.record(tx);
        if (!check.isLatest(tx, intent.subject()) || !check.isFresh(intent, wallTime)) {
            return Optional.empty();
        }
        Optional<ClearedAction> order = tx.review(intent.subject().key()).stream()
                .filter(intent::serves)
                .findFirst();
        if (tx.tables().intents().get(intent.id()).orElseThrow().endedAt() != null) {
            return Optional.empty();
        }
        Cloud.Reading reading = check.reading();
        List<Step> remaining =
                order.map(cleared -> remaining(intent, cleared, reading)).orElse(List.of());
        if (order.isEmpty() || remaining.isEmpty()) {
            ActionOutcomes.abandon(
                    tx,
                    intent,
                    tx.tables()
                            .findings()
                            .get(intent.finding())
                            .map(NoticeText::whyNotActing)
                            .orElse(reading == null ? "It no longer exists" : "It was used or changed meanwhile"));
            return Optional.empty();
        }
        Intent.Work work = intent.work();
        Intent planned = work == null ? intent.on(order.get().verdict()) : intent;
        if (admission.check(tx.tables(), tx.config(), planned, tx.now()).isPresent()) {
            tx.tables().intents().save(planned);
            return Optional.empty();
        }
        List<Step> bare = remaining.stream().map(Step::bare).toList();
        if (work == null) {
            work = new Intent.Work(tx.now(), reading == null ? "null" : reading.definition(), bare, 0, 0, false, null);
            planned = planned.started(work);
            start(planned, work, order.get().consent());
        } else {
            if (work.sends() > 0) {
                tx.log(AuditEntry.of(
                        AuditEvent.ACTION_PROGRESSED,
                        "The " + work.step().name() + " call got no reply and had no effect, so it is sent again",
                        intent));
            }
            if (work.done() == 0 && !intent.action().restores()) {
                new PendingRestores(tx).incurAgain(intent);
            }
        }
        tx.tables().intents().save(planned.with(work.goingOnWith(bare).sending(wallTime)));
        return Optional.of(remaining.get(0));
    }

    /**
     * Plans the remaining calls from the latest read. A started action may do less than it recorded, but never more.
     */
    private List<Step> remaining(Intent intent, ClearedAction order, Cloud.@Nullable Reading reading) {
        String undoes = order.verdict().plan().undoes();
        if (undoes != null) {
            return reading == null
                    ? changes.recreate(tx.tables().intents().get(undoes).orElseThrow())
                    : List.of();
        }
        // The guard holds other actions on a resource of unknown identity. Restores bypass the guard, so they are
        // refused here.
        if (reading != null
                && !intent.subject().incarnation().isEmpty()
                && intent.subject().isSameAs(reading.resource()) == Truth.UNKNOWN) {
            throw new CloudFailure("its reply does not say whether this is still the same "
                    + intent.subject().kind().noun());
        }
        Intent.Work work = intent.work();
        if (reading == null
                || (work != null
                        && work.done() == 0
                        && !order.verdict()
                                .plan()
                                .adjustments()
                                .equals(intent.verdict().plan().adjustments()))) {
            return List.of();
        }
        List<Step> steps = changes.plan(intent.on(order.verdict()), reading, tx.now());
        return work == null
                ? steps
                : steps.stream()
                        .filter(step -> work.steps().indexOf(step.bare()) >= work.done())
                        .toList();
    }

    private void start(Intent intent, Intent.Work work, @Nullable Consent consent) {
        tx.log(AuditEntry.of(AuditEvent.ACTION_STARTED, intent.verdict().reason(), intent)
                .with(
                        "steps",
                        work.steps().stream()
                                .map(step -> step.name() + " " + step.target())
                                .toList())
                .with("changes", intent.changes())
                .with("before", Json.read(work.before(), JsonNode.class))
                .with(
                        "noticeDeliveredAt",
                        Optional.ofNullable(consent)
                                .map(Consent::delivery)
                                .map(Consent.Delivery::at)
                                .orElse(null))
                .with(
                        "approvedBy",
                        Optional.ofNullable(consent)
                                .map(Consent::approval)
                                .map(Consent.Approval::by)
                                .orElse(null)));
        if (!intent.action().restores()) {
            new PendingRestores(tx).incur(intent);
            new Accruals(tx).prepare(intent);
        }
    }
}
