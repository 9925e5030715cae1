package dev.fallow.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.model.Words;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.resource.Adjustment;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.store.table.AuditTable;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Maintains the record of pending restores. Each change writes the whole record to the audit log, so that a lost record
 * can be recovered.
 */
public record PendingRestores(Transaction tx) {
    private static final String RECORD = "restore";

    public PendingRestore of(ResourceRef subject) {
        return tx.tables().restores().get(subject.key()).orElseGet(() -> PendingRestore.nothing(subject));
    }

    /**
     * Records the restores for an action, in the transaction that starts it. A value that is already saved is the
     * owner's original, and is never replaced.
     */
    public void incur(Intent intent) {
        PendingRestore before = of(intent.subject());
        Instant dueAt = intent.verdict().plan().restoreAt();
        Set<String> changedSettings =
                intent.changes().stream().map(Adjustment::setting).collect(Collectors.toSet());
        List<PendingRestore.Owed> pending = new ArrayList<>(before.owed().stream()
                .filter(one -> !changedSettings.contains(one.setting()))
                .toList());
        for (Adjustment change : intent.changes()) {
            long original = before.of(change.setting())
                    .map(PendingRestore.Owed::original)
                    .orElse(change.from());
            if (dueAt != null) {
                pending.add(new PendingRestore.Owed(
                        intent.policy(),
                        change.setting(),
                        original,
                        change.to(),
                        dueAt,
                        change.from(),
                        null,
                        intent.verdict().isRequested() ? Booking.Type.STOP : null));
            }
        }
        if (!pending.equals(before.owed())) {
            save(
                    new PendingRestore(intent.subject(), pending, null),
                    dueAt == null
                            ? "Policy " + intent.policy() + " has changed it for good"
                            : pending.stream().map(PendingRestore.Owed::say).collect(Collectors.joining(". ")));
        }
    }

    /** For an action whose first call is sent again. Its restores were dropped if they fell due while nothing had changed yet. */
    public void incurAgain(Intent intent) {
        PendingRestore before = of(intent.subject());
        if (intent.changes().stream()
                .allMatch(change -> before.of(change.setting()).isEmpty())) {
            incur(intent);
        }
    }

    public void confirm(Intent intent) {
        settle(intent, pending -> pending.left(), "It is back at its owner's value");
    }

    /** For an action that certainly changed nothing: each setting still has the value that it had before. */
    public void retract(Intent intent) {
        settle(intent, pending -> requireNonNullElse(pending.replaces(), pending.left()), "The action changed nothing");
    }

    private void settle(Intent intent, ToLongFunction<PendingRestore.Owed> value, String whyEnded) {
        PendingRestore restore = of(intent.subject());
        PendingRestore settled = restore.owing(restore.owed().stream()
                .map(pending ->
                        change(intent, pending).isPresent() ? pending.settledAt(value.applyAsLong(pending)) : pending)
                .filter(pending -> pending.left() != pending.original() || pending.replaces() != null)
                .toList());
        if (settled.owed().size() < restore.owed().size()) {
            save(settled, whyEnded);
        } else if (!settled.isEmpty()) {
            tx.tables().restores().put(intent.subject().key(), settled);
        }
    }

    /** Records a completed restore. A minimum stays pending if a maximum that is also pending limited it. */
    public void pay(Intent intent) {
        List<PendingRestore.Owed> pending = of(intent.subject()).owed();
        boolean more = pending.stream().anyMatch(one -> change(intent, one).isEmpty());
        List<PendingRestore.Owed> rest = pending.stream()
                .map(one -> change(intent, one)
                        .map(change -> one.settledAt(change.to()))
                        .orElse(one))
                .filter(one -> more && one.left() != one.original())
                .toList();
        save(
                new PendingRestore(intent.subject(), rest, null),
                "It was " + intent.action().done());
    }

    public void save(PendingRestore restore, String why) {
        if (restore.isEmpty()) {
            tx.tables().restores().remove(restore.subject().key());
        } else {
            tx.tables().restores().put(restore.subject().key(), restore);
        }
        tx.log(AuditEntry.of(restore.isEmpty() ? AuditEvent.RESTORE_ENDED : AuditEvent.RESTORE_OWED, why)
                .about(
                        restore.subject().id(),
                        restore.owed().stream()
                                .map(PendingRestore.Owed::policy)
                                .findFirst()
                                .orElse(null))
                .with("name", restore.subject().name())
                .with(RECORD, restore.isEmpty() ? null : restore));
    }

    /** Recovers each missing record from the audit log, provided that the log verifies. */
    public static void recover(Installation installation) {
        List<AuditTable.Row> lost = installation
                .store()
                .read(tables -> tables.audit().latestAmong(AuditEvent.RESTORE_OWED, AuditEvent.RESTORE_ENDED).stream()
                        .filter(row -> row.event().equals(AuditEvent.RESTORE_OWED.toString())
                                && tables.restores()
                                        .get(Words.lower(requireNonNull(row.resource())))
                                        .isEmpty())
                        .toList());
        if (lost.isEmpty()) {
            return;
        }
        String fault = installation.verifyAudit().fault();
        installation.update(tx -> lost.forEach(row -> {
            String outcome = fault == null
                    ? "It was recovered from the audit log"
                    : "It was not recovered, since the audit log is broken: " + fault;
            if (fault == null) {
                PendingRestore restore = Json.MAPPER.convertValue(
                        Json.read(row.detail(), JsonNode.class).get(RECORD), PendingRestore.class);
                tx.tables().restores().put(restore.subject().key(), restore);
            }
            tx.log(AuditEntry.of(AuditEvent.RESTORE_LOST, outcome).about(row.resource(), row.policy()));
            tx.tell(
                    row.policy(),
                    null,
                    "The record of a restore had gone missing",
                    List.of(outcome + ".", "Resource: " + row.resource()));
        }));
    }

    private static Optional<Adjustment> change(Intent intent, PendingRestore.Owed pending) {
        return intent.changes().stream()
                .filter(change -> change.setting().equals(pending.setting()))
                .findFirst();
    }
}
