package dev.fallow.store.table;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.PossibleSaving;
import dev.fallow.model.finding.Status;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.wire.Json;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Queries are of open findings, unless they say otherwise. */
public final class FindingTable {
    private final Sql sql;

    public FindingTable(Sql sql) {
        this.sql = sql;
    }

    public Optional<Finding> get(String id) {
        return sql.record(Finding.class, "SELECT body FROM findings WHERE id = ? AND resolved_at IS NULL", id);
    }

    public List<Finding> of(String resource) {
        return sql.records(
                Finding.class,
                "SELECT body FROM findings WHERE resource = ? AND resolved_at IS NULL ORDER BY policy",
                resource);
    }

    public List<Finding> all() {
        return sql.records(
                Finding.class, "SELECT body FROM findings WHERE resolved_at IS NULL ORDER BY resource, policy");
    }

    /** Counts the resources for which the policy's conditions hold, whether or not for long enough. */
    public long matches(String account, String policy) {
        return sql.number(
                "SELECT COUNT(*) FROM findings WHERE account = ? AND policy = ? AND status <> ? AND resolved_at IS NULL",
                account,
                policy,
                Status.UNKNOWN);
    }

    public List<StateCount> tallies() {
        return sql.rows(
                StateCount.ROW,
                "SELECT policy, status, COUNT(*) FROM findings WHERE resolved_at IS NULL GROUP BY policy, status");
    }

    public List<String> ids(FindingFilter filter, FindingFilter.Order order, int skipped, int most) {
        List<Object> values = new ArrayList<>();
        String query = "SELECT id FROM findings" + filter.where(values) + " ORDER BY "
                + (order == FindingFilter.Order.SAVING ? bySavingShown(filter, values) : order.columns)
                + " LIMIT ? OFFSET ?";
        values.addAll(List.of(most, skipped));
        return sql.texts(query, values.toArray());
    }

    /** The column holds a pool's full saving, but a list shows what {@link #saving} gives. */
    private String bySavingShown(FindingFilter filter, List<Object> values) {
        Map<String, Long> reduced = new TreeMap<>();
        ofParts(filter)
                .forEach(part -> saving(part)
                        .filter(shown -> !shown.equals(part.verdict().monthlySaving()))
                        .ifPresent(shown -> reduced.put(
                                part.id(), shown.amount().movePointRight(2).longValue())));
        if (reduced.isEmpty()) {
            return FindingFilter.Order.SAVING.columns;
        }
        String kinds = partKinds(values);
        values.addAll(reduced.keySet());
        return "CASE WHEN kind IN " + kinds + " THEN CASE"
                + reduced.values().stream()
                        .map(cents -> " WHEN id = ? THEN " + cents)
                        .collect(Collectors.joining()) + " ELSE cents END ELSE cents END DESC, id";
    }

    /** The values that the findings have for a policy, a kind or an account. */
    public List<String> valuesOf(FindingFilter.Facet facet, FindingFilter filter) {
        List<Object> values = new ArrayList<>();
        return sql.texts(
                "SELECT DISTINCT " + Words.of(facet) + " FROM findings" + filter.where(values) + " ORDER BY 1",
                values.toArray());
    }

    /** The key of the resource of a finding that is open, or was resolved recently. */
    public Optional<String> resourceOf(String id) {
        return sql.texts("SELECT resource FROM findings WHERE id = ?", id).stream()
                .findFirst();
    }

    public long count(FindingFilter filter) {
        List<Object> values = new ArrayList<>();
        return sql.number("SELECT COUNT(*) FROM findings" + filter.where(values), values.toArray());
    }

    /** What a finding adds to a total of savings. Empty where it has no saving, or another policy decides instead. */
    public Optional<Money> saving(Finding finding) {
        ResourceRef subject = finding.subject();
        return PossibleSaving.of(finding.verdict())
                .map(own -> own.besides(subject.kind().pricedWithin(subject.id()).stream()
                        .flatMap(whole -> of(whole).stream())
                        .flatMap(other -> PossibleSaving.of(other.verdict()).stream())));
    }

    /** What they would save in a month, with each resource counted once. */
    public List<Money> savings(FindingFilter filter) {
        return Money.totals(sumsByPolicy(filter).map(Map.Entry::getValue).toList()).stream()
                .sorted(Money.dearestFirst(total -> total))
                .toList();
    }

    public Map<String, List<Money>> savingsByPolicy() {
        return sumsByPolicy(FindingFilter.ALL)
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey,
                        Collectors.mapping(
                                Map.Entry::getValue,
                                Collectors.collectingAndThen(Collectors.toList(), Money::totals))));
    }

    private Stream<Map.Entry<String, Money>> sumsByPolicy(FindingFilter filter) {
        List<Object> values = new ArrayList<>();
        String query = "SELECT unit, SUM(cents), policy FROM findings" + filter.where(values)
                + " AND cents >= 0 AND kind NOT IN " + partKinds(values) + " GROUP BY unit, policy";
        return Stream.concat(
                sql.rows(row -> Map.entry(row.getString(3), money(row)), query, values.toArray()).stream(),
                ofParts(filter).stream()
                        .flatMap(part -> saving(part).map(saving -> Map.entry(part.policy(), saving)).stream()));
    }

    /** The priced findings whose saving depends on the findings of another resource, so that no column can hold it. */
    private List<Finding> ofParts(FindingFilter filter) {
        List<Object> values = new ArrayList<>();
        String query =
                "SELECT body FROM findings" + filter.where(values) + " AND cents >= 0 AND kind IN " + partKinds(values);
        return sql.records(Finding.class, query, values.toArray());
    }

    private static String partKinds(List<Object> values) {
        List<Kind> kinds =
                Kinds.all().stream().filter(Kind::isPricedWithinAnother).toList();
        values.addAll(kinds);
        return "(''" + ", ?".repeat(kinds.size()) + ")";
    }

    private static Money money(ResultSet row) throws SQLException {
        List<String> unit = Splitter.on(' ').splitToList(row.getString(1));
        return new Money(
                BigDecimal.valueOf(row.getLong(2), 2),
                unit.get(0),
                Json.MAPPER.convertValue(unit.get(1), Money.Basis.class));
    }

    /** The findings with the largest savings, compared by amount alone, whatever the currency. */
    public List<Finding> dearest(int most) {
        List<Object> values = new ArrayList<>();
        String query = "SELECT body FROM findings WHERE resolved_at IS NULL AND cents > 0 AND kind NOT IN "
                + partKinds(values) + " ORDER BY cents DESC, id LIMIT ?";
        values.add(most);
        return Stream.concat(
                        sql.records(Finding.class, query, values.toArray()).stream(),
                        ofParts(FindingFilter.ALL).stream())
                .flatMap(finding -> saving(finding).map(saving -> Map.entry(finding, saving)).stream())
                .filter(entry -> entry.getValue().amount().signum() > 0)
                .sorted(Money.dearestFirst(Map.Entry::getValue))
                .limit(most)
                .map(Map.Entry::getKey)
                .toList();
    }

    public void put(Finding finding) {
        Money saving = PossibleSaving.of(finding.verdict())
                .map(PossibleSaving::monthly)
                .orElse(null);
        sql.update(
                """
INSERT INTO findings (id, resource, account, policy, status, stage, kind, owner, name, cents, unit, acts_at, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET account = excluded.account, status = excluded.status, stage = excluded.stage, name = excluded.name,
  owner = excluded.owner, cents = excluded.cents, unit = excluded.unit, acts_at = excluded.acts_at, body = excluded.body
""",
                finding.id(),
                finding.subject().key(),
                finding.subject().place().account(),
                finding.policy(),
                finding.verdict().status(),
                finding.phase(),
                finding.subject().kind(),
                Strings.nullToEmpty(finding.owner()),
                Words.lower(finding.subject().name()),
                saving == null ? -1L : saving.amount().movePointRight(2).longValue(),
                saving == null ? "" : saving.currency() + " " + saving.basis(),
                finding.actsAt().orElse(null),
                Json.write(finding));
    }

    public void resolve(String id, String outcome, Instant at) {
        sql.update("UPDATE findings SET resolved_at = ?, outcome = ? WHERE id = ?", at, outcome.replace('\0', ' '), id);
    }

    /** Why a finding that is no longer open was resolved. */
    public Optional<String> outcome(String id) {
        return sql.texts("SELECT outcome FROM findings WHERE id = ? AND outcome IS NOT NULL", id).stream()
                .findFirst();
    }

    /** The policy of a finding that is open, or was resolved recently. */
    public Optional<String> policyOf(String id) {
        return sql.texts("SELECT policy FROM findings WHERE id = ?", id).stream()
                .findFirst();
    }

    public void prune(Instant cutoff) {
        sql.update("DELETE FROM findings WHERE resolved_at < ?", cutoff);
    }
}
