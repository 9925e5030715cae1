package dev.fallow.store.table;

import dev.fallow.model.Span;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Limits;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Intents and their leases. A resource has one open intent at most. Leases and {@code due_at} are in wall time. */
public final class IntentTable {
    public static final String REGRETTED = "regretted";

    private static final long PARKED = 1L << 60;

    private final Sql sql;

    public IntentTable(Sql sql) {
        this.sql = sql;
    }

    public void add(Intent intent) {
        sql.update(
                "INSERT INTO intents (id, resource, policy, cap, deletes, state, due_at, lease_until, lane, body) VALUES (?, ?, ?, ?, 0, ?, 0, 0, ?, ?)",
                intent.id(),
                intent.subject().key(),
                intent.policy(),
                intent.cap(),
                intent.state(),
                intent.lane(),
                Json.write(intent));
    }

    public void save(Intent intent) {
        Intent.Work work = intent.work();
        sql.update(
                "UPDATE intents SET state = ?, accepted = ?, deletes = ?, started_at = ?, ended_at = ?, body = ? WHERE id = ?",
                intent.state(),
                intent.acceptedAt().isPresent() ? 1 : 0,
                intent.verdict().plan().deletes(),
                work == null ? null : work.startedAt(),
                intent.endedAt(),
                Json.write(intent),
                intent.id());
    }

    public Optional<Intent> get(String id) {
        return sql.record(Intent.class, "SELECT body FROM intents WHERE id = ?", id);
    }

    public Optional<Intent> openOn(String resource) {
        return sql.record(Intent.class, "SELECT body FROM intents WHERE resource = ? AND ended_at IS NULL", resource);
    }

    public List<Intent> open() {
        return sql.records(Intent.class, "SELECT body FROM intents WHERE ended_at IS NULL ORDER BY resource");
    }

    /** Newest first. */
    public List<Intent> startedOn(String resource, int most) {
        return sql.records(
                Intent.class,
                "SELECT body FROM intents WHERE resource = ? AND started_at IS NOT NULL ORDER BY started_at DESC LIMIT ?",
                resource,
                most);
    }

    /** How the policy's latest actions ended, newest first, leaving out restores and those that were called off. */
    public List<Intent> outcomes(String policy, Instant after, int most) {
        return sql.records(
                Intent.class,
                "SELECT body FROM intents WHERE policy = ? AND ended_at > ? AND state <> ? AND cap <> ? ORDER BY ended_at DESC, id LIMIT ?",
                policy,
                after,
                Intent.State.CANCELLED,
                Limits.Cap.NONE,
                most);
    }

    public List<StateCount> tallies() {
        return sql.rows(StateCount.ROW, "SELECT policy, state, COUNT(*) FROM intents GROUP BY policy, state");
    }

    /** Counts each policy's confirmed actions, with the {@link #REGRETTED} ones counted separately. */
    public List<StateCount> confirmed() {
        return sql.rows(
                StateCount.ROW,
                "SELECT policy, CASE WHEN regretted = 1 THEN '" + REGRETTED
                        + "' ELSE '' END, COUNT(*) FROM intents WHERE state = ? AND cap <> ? GROUP BY policy, regretted",
                Intent.State.SUCCEEDED,
                Limits.Cap.NONE);
    }

    public void regret(String id) {
        sql.update("UPDATE intents SET regretted = 1 WHERE id = ?", id);
    }

    public void withdrawRegret(String id) {
        sql.update("UPDATE intents SET regretted = 0 WHERE id = ?", id);
    }

    public long startedAfter(Limits.Cap cap, Instant time) {
        return sql.number("SELECT COUNT(*) FROM intents WHERE cap = ? AND started_at > ?", cap, time);
    }

    /** A delete that is still under way counts however long ago it started, since it may land today. */
    public long deletesAfter(Instant time) {
        return sql.number(
                "SELECT COALESCE(SUM(deletes), 0) FROM intents WHERE deletes > 0 AND started_at IS NOT NULL AND (ended_at IS NULL OR ended_at > ?)",
                time);
    }

    /** How many are free to be claimed in each lane that has any, in the order of the lanes' names. */
    public SortedMap<String, Integer> dueByLane(Instant wallTime) {
        SortedMap<String, Integer> lanes = new TreeMap<>();
        sql.rows(
                        row -> Map.entry(row.getString(1), row.getInt(2)),
                        "SELECT lane, COUNT(*) FROM intents WHERE ended_at IS NULL AND due_at <= ? AND lease_until <= ? GROUP BY lane",
                        wallTime,
                        wallTime)
                .forEach(lane -> lanes.put(lane.getKey(), lane.getValue()));
        return lanes;
    }

    /**
     * The intents that can be claimed.
     *
     * @param unsentFirst whether those with no accepted call come first, as against those that have started
     */
    public List<String> due(String lane, boolean unsentFirst, Instant wallTime, int most) {
        return sql.texts(
                "SELECT id FROM intents WHERE ended_at IS NULL AND lane = ? AND due_at <= ? AND lease_until <= ? ORDER BY "
                        + (unsentFirst ? "accepted" : "state DESC") + ", due_at, resource LIMIT ?",
                lane,
                wallTime,
                wallTime,
                most);
    }

    /** Oldest first. */
    public List<Intent> openOrDatedAfter(Instant time) {
        return sql.records(
                Intent.class,
                "SELECT body FROM intents WHERE ended_at IS NULL OR ended_at > ? ORDER BY COALESCE(started_at, 0), id",
                time);
    }

    public void releaseThoseHeldPast(Instant time) {
        sql.update("UPDATE intents SET lease = NULL, lease_until = 0 WHERE ended_at IS NULL AND lease_until > ?", time);
    }

    public boolean claim(String id, String lease, Instant wallTime, Instant until) {
        return sql.update(
                        "UPDATE intents SET lease = ?, lease_until = ? WHERE id = ? AND ended_at IS NULL AND due_at <= ? AND lease_until <= ?",
                        lease,
                        until,
                        id,
                        wallTime,
                        wallTime)
                == 1;
    }

    /** False once the intent has ended or someone else has claimed it. */
    public boolean renew(String id, String lease, Instant until) {
        return sql.update(
                        "UPDATE intents SET lease_until = ? WHERE id = ? AND lease = ? AND ended_at IS NULL",
                        until,
                        id,
                        lease)
                == 1;
    }

    public void release(String id, Instant dueAt) {
        sql.update("UPDATE intents SET lease = NULL, lease_until = 0, gate = NULL, due_at = ? WHERE id = ?", dueAt, id);
    }

    /** No actuator looks at the intent again until {@link #admit} lets it through the gate. */
    public void park(String id, String gate, Instant wallTime) {
        // The time of parking is kept, far in the future, so that those that have waited longest go first.
        sql.update(
                "UPDATE intents SET lease = NULL, lease_until = 0, gate = ?, due_at = ? WHERE id = ?",
                gate,
                PARKED + wallTime.toEpochMilli(),
                id);
    }

    /** For each gate that has any waiting, the intent that has waited longest. */
    public SortedMap<String, Intent> firstAtEachGate() {
        SortedMap<String, Intent> first = new TreeMap<>();
        String after = "";
        // One look-up in the index for each gate, however many wait there.
        while (true) {
            List<Map.Entry<String, Intent>> next = sql.rows(
                    row -> Map.entry(row.getString(1), Json.read(row.getString(2), Intent.class)),
                    "SELECT gate, body FROM intents WHERE ended_at IS NULL AND gate IS NOT NULL AND gate > ? ORDER BY gate, due_at, id LIMIT 1",
                    after);
            if (next.isEmpty()) {
                return first;
            }
            // The database's collation can order the gates differently from the map.
            after = next.get(0).getKey();
            first.put(after, next.get(0).getValue());
        }
    }

    /** Those of these intents that are queued and wait at no gate. */
    public List<Intent> queuedAndNotParked(Collection<String> ids) {
        return sql.rowsIn(
                row -> Json.read(row.getString(1), Intent.class),
                "SELECT body FROM intents WHERE id IN (%s) AND ended_at IS NULL AND state = ? AND gate IS NULL",
                ids,
                Intent.State.QUEUED);
    }

    public void admit(String gate, long most, Instant wallTime) {
        sql.update(
                "UPDATE intents SET gate = NULL, due_at = ? WHERE id IN (SELECT id FROM intents WHERE ended_at IS NULL AND gate IS NOT NULL AND gate = ? ORDER BY due_at, id LIMIT ?)",
                wallTime,
                gate,
                most);
    }

    /** The queued intents under a cap that became due within the span, and have neither started nor been put off since. */
    public long aboutToStart(Limits.Cap cap, Span wallTime) {
        return sql.number(
                "SELECT COUNT(*) FROM intents WHERE ended_at IS NULL AND state = ? AND cap = ? AND due_at BETWEEN ? AND ?",
                Intent.State.QUEUED,
                cap,
                wallTime.from(),
                wallTime.until());
    }

    /** Only for a process that knows that no other holds a lease. */
    public void releaseAll() {
        sql.update("UPDATE intents SET lease = NULL, lease_until = 0 WHERE ended_at IS NULL");
    }

    public void wakeAll() {
        sql.update("UPDATE intents SET due_at = 0 WHERE ended_at IS NULL AND gate IS NULL");
    }
}
