package dev.fallow.store;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.CloudEvent;
import dev.fallow.engine.wake.EnvironmentState;
import dev.fallow.engine.wake.WakeToken;
import dev.fallow.finance.FinanceSummary;
import dev.fallow.finance.savings.LedgerLine;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.Notice;
import dev.fallow.model.finding.Pause;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.PostedMessage;
import dev.fallow.model.finding.Snooze;
import dev.fallow.model.money.Accrual;
import dev.fallow.model.money.BillCurrencies;
import dev.fallow.model.money.BilledRate;
import dev.fallow.model.money.BillingSample;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.model.money.CostIncrease;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.telemetry.AgentToken;
import dev.fallow.model.telemetry.ChangeHistory;
import dev.fallow.model.telemetry.GuestState;
import dev.fallow.model.telemetry.PastWork;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.requests.Sessions;
import dev.fallow.wire.Bus;
import dev.fallow.wire.Json;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Reads every JSON record of a SQLite database as the type that holds it today. */
final class StoredRecords {
    private static final Map<String, Class<?>> TABLES = Map.of(
            "resources", TrackedResource.class,
            "findings", Finding.class,
            "intents", Intent.class,
            "notices", Notice.class,
            "posts", PostedMessage.class,
            "snoozes", Snooze.class,
            "outbox", Bus.Message.class,
            "marks", BillingSample.class,
            "accruals", Accrual.class,
            "hints", CloudEvent.class);

    private static final Map<String, Class<?>> REGISTERS = Map.ofEntries(
            entry("access-tokens", AccessToken.class),
            entry("agent-tokens", AgentToken.class),
            entry("approvals-asked", ApprovalAsked.class),
            entry("baselines", MatchBaseline.class),
            entry("before-calls", BeforeCall.class),
            entry("bill-currencies", BillCurrencies.class),
            entry("bill-digests", Instant.class),
            entry("bill-reads", BillRead.class),
            entry("bill-runs", String.class),
            entry("blind-spots", hidden("health.BlindSpotMonitor$Spot")),
            entry("booked", String.class),
            entry("bookings", hidden("engine.wake.BookingStore$Row")),
            entry("changes", ChangeHistory.class),
            entry("closed-months", LedgerLine[].class),
            entry("closed-rates", Exchange.class),
            entry("console", hidden("requests.Sessions$Console")),
            entry("environments", EnvironmentState.class),
            entry("episodes", AlertEpisode.class),
            entry("guests", GuestState.class),
            entry("health-episodes", hidden("health.Episode")),
            entry("health-look", Instant.class),
            entry("heartbeats", Heartbeat.class),
            entry("latest-write", Instant.class),
            entry("loaded", StoredConfiguration.class),
            entry("loaded-id", String.class),
            entry("locks", String.class),
            entry("members of lab", hidden("engine.wake.EnvironmentMembers$Enrolment")),
            entry("members of shop", hidden("engine.wake.EnvironmentMembers$Enrolment")),
            entry("passes", Pass.class),
            entry("past-work", PastWork.class),
            entry("pauses", Pause.class),
            entry("pauses-shown", String.class),
            entry("prometheus-progress", hidden("prometheus.PrometheusPoller$Progress")),
            entry("quotes", PriceQuote.class),
            entry("rates", BilledRate.class),
            entry("recreations", String.class),
            entry("resizes", hidden("engine.sizing.ResizeWatch$Watched")),
            entry("restores", PendingRestore.class),
            entry("resumptions", Instant.class),
            entry("rises", CostIncrease.class),
            entry("scope-names", ScopeName.class),
            entry("service-faults", ServiceFault.class),
            entry("sessions", Sessions.Session.class),
            entry("sign-in-links", hidden("requests.Sessions$Link")),
            entry("sizing-metrics", Boolean.class),
            entry("start-after-gap", Instant.class),
            entry("standings", BudgetStatus.class),
            entry("statement", FinanceSummary.class),
            entry("turns", JobLease.class),
            entry("unmatched-protections", String.class),
            entry("wake-allowances", hidden("pipeline.wake.TrafficBookings$Allowance")),
            entry("wake-tokens", WakeToken.class),
            entry("widening-edit", Instant.class),
            entry("webhook-cursors", hidden("notify.webhook.EventFeed$Cursor")));

    private StoredRecords() {}

    /** Gives each table or register that has records, with the fields that reading and writing one of them lost. */
    static Map<String, Set<String>> lostFields(Path database) throws SQLException {
        String query = TABLES.keySet().stream()
                .map(table -> " UNION ALL SELECT '" + table + "', body FROM " + table)
                .collect(Collectors.joining("", "SELECT register, body FROM registers", ""));
        Map<String, Set<String>> lost = new TreeMap<>();
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                String name = rows.getString(1);
                String body = rows.getString(2);
                Class<?> type = TABLES.getOrDefault(name, REGISTERS.get(name));
                if (type == null) {
                    throw new AssertionError("StoredRecords has no type for the register " + name);
                }
                compare(
                        "",
                        Json.read(body, JsonNode.class),
                        Json.read(Json.write(Json.read(body, type)), JsonNode.class),
                        lost.computeIfAbsent(name, any -> new TreeSet<>()));
            }
        }
        return lost;
    }

    /** The mapper ignores a field that it does not know, so a renamed one would otherwise vanish in silence. */
    private static void compare(String path, JsonNode stored, JsonNode rewritten, Set<String> lost) {
        if (!stored.isNull() && (rewritten.isMissingNode() || rewritten.isNull())) {
            lost.add(path);
        } else if (stored.isArray()) {
            for (int i = 0; i < stored.size(); i++) {
                compare(path + "[]", stored.path(i), rewritten.path(i), lost);
            }
        } else {
            stored.forEachEntry((field, value) -> compare(path + "/" + field, value, rewritten.path(field), lost));
        }
    }

    /** A record that only its own package can name. */
    private static Class<?> hidden(String name) {
        try {
            return Class.forName("dev.fallow." + name);
        } catch (ClassNotFoundException e) {
            throw new LinkageError("A stored record's type has moved", e);
        }
    }
}
