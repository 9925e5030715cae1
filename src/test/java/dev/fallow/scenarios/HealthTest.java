package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.OFFICE;
import static dev.fallow.testing.Policies.STOP_IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.engine.NoticeQueue;
import dev.fallow.health.HealthReport;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.Reason;
import dev.fallow.store.Heartbeat;
import dev.fallow.store.table.AuditTable;
import dev.fallow.testing.Endpoint;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import dev.fallow.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealthTest {
    private static final String OPS = "ops@example.com";
    private static final String NIGHTS = """
              - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce, force: true}
            """;

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Endpoint heartbeat = new Endpoint(200);

    private List<String> told(String channel) {
        return rig.slack().messages().stream()
                .filter(message -> message.channel().equals(channel))
                .flatMap(message -> message.sections().stream())
                .toList();
    }

    private void minutes(int count) {
        rig.run(Duration.ofMinutes(count));
    }

    private void refuseTheCredential() {
        rig.traffic()
                .always(
                        "^\\w+ /(subscriptions|providers)",
                        (request, service) -> Reply.error(403, "AuthorizationFailed", "No access"));
    }

    @Test
    void anUnreadableAccountIsToldOnceAfterThreePassesAndAgainWhenItClears() {
        rig.slack().addUser(OPS, "UTC");
        rig.set("operators", OPS)
                .set("heartbeat", heartbeat.url())
                .set("console.url", "https://fallow.example.com")
                .start(STOP_IDLE);
        assertThat(rig.fallow("status").done()).contains("Fallow is working", "Account sandbox was read");

        refuseTheCredential();
        minutes(10);
        assertThat(rig.fallow("status").exit()).isEqualTo(1);
        assertThat(rig.slack().messages()).isEmpty();
        assertThat(heartbeat.calls()).hasSize(3);

        minutes(20);
        rig.restart();
        rig.stages().health().monitor().step();
        minutes(20);
        assertThat(told("#finops"))
                .isEqualTo(told(OPS))
                .singleElement()
                .asString()
                .contains(
                        "Account sandbox could not be read fully in its last 3 passes",
                        "No access",
                        "To fix it: run 'fallow doctor'");
        assertThat(rig.slack().messages().get(0).blocks().findValuesAsText("url"))
                .containsExactly("https://fallow.example.com/");
        assertThat(heartbeat.calls()).hasSize(3);

        rig.traffic().mend();
        minutes(10);
        assertThat(told("#finops")).hasSize(2).last().asString().startsWith("Account sandbox can be read again.");
        assertThat(rig.audit("health.*"))
                .extracting(AuditTable.Row::event)
                .containsExactly("health.failed", "health.cleared");
        assertThat(heartbeat.calls()).hasSize(5);
        assertThat(rig.fallow("status").exit()).isZero();
    }

    @Test
    void aStartThatIsFiveMinutesLateIsToldAlthoughNoCallHasFailedYet() {
        rig.group().vm("vm", "Standard_B2s");
        rig.start(NIGHTS, OFFICE);
        rig.runUntil("06:58", Duration.ofHours(2));
        refuseTheCredential();
        rig.run(Duration.ofMinutes(6), Duration.ofMinutes(1));
        assertThat(rig.slack().sections()).noneMatch(text -> text.contains("late"));

        rig.run(Duration.ofMinutes(3), Duration.ofMinutes(1));
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("late"))
                .singleElement()
                .asString()
                .startsWith("1 start is more than 5 minutes late.\nvm: ");
        assertThat(rig.fallow("status", "--format", "json").out()).contains("starts-late");

        rig.traffic().mend();
        minutes(15);
        assertThat(rig.slack().sections()).anyMatch(text -> text.startsWith("No start is late any more."));
    }

    @Test
    void aStartThatASecondScheduleHoldsBackIsNotLate() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.start(NIGHTS, NIGHTS.replace("nights", "mornings").replace("office", "late"), OFFICE);
        rig.runUntil("06:00", Duration.ofHours(2));
        rig.runUntil("11:00");
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/deallocate", "POST " + vm.id() + "/start");
        assertThat(rig.audit("health.*")).isEmpty();
    }

    @Test
    void statusAndDoctorFailWhenTheDaemonIsDeadAndAStartWaits() {
        rig.group().vm("vm", "Standard_B2s");
        rig.start(NIGHTS, OFFICE);
        rig.runUntil("21:00", Duration.ofHours(2));
        rig.store()
                .update(tables -> tables.heartbeats()
                        .put("rig", new Heartbeat("rig", Instant.now().minusSeconds(600), rig.now())));

        for (String command : List.of("status", "doctor")) {
            Outcome outcome = rig.fallow(command);
            assertThat(outcome.exit()).isEqualTo(1);
            assertThat(outcome.out())
                    .contains(
                            "The daemon is not running. It was last seen 10 minutes ago",
                            "start or restore 1 resource");
        }
    }

    @Test
    void noticesThatSlackRefusesAreReportedByMail() {
        rig.group().vm("vm", "Standard_B2s");
        rig.traffic().always("/api/", (request, service) -> Reply.ok(Map.of("ok", false, "error", "token_revoked")));
        rig.set("operators", OPS)
                .set("mail.host", "127.0.0.1")
                .set("mail.from", "fallow@example.com")
                .start(STOP_IDLE);
        minutes(30);
        assertThat(rig.mail())
                .singleElement()
                .asString()
                .startsWith(OPS + "\n1 notice could not be delivered.")
                .contains("token_revoked");

        rig.traffic().mend();
        minutes(15);
        assertThat(rig.mail()).hasSize(2).last().asString().contains("Notices are getting through again");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stuckNoticesClearOnlyOnceDeliveryWorks(boolean givenUp) {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s");
        rig.traffic()
                .always(
                        "chat.postMessage",
                        (request, service) -> request.form().get("channel").equals("#team")
                                ? Reply.ok(Map.of("ok", false, "error", "internal_error"))
                                : service.get());
        rig.start((givenUp ? Policies.withoutNotice(STOP_IDLE) : STOP_IDLE) + "    notify: {channel: \"#team\"}\n");
        minutes(35);
        assertThat(rig.audit("health.failed")).hasSize(1);

        vm.delete();
        rig.store()
                .update(tables -> tables.notices()
                        .tried(10)
                        .forEach(notice -> tables.notices().putOff(notice.withTries(1_440), rig.now())));
        minutes(20);
        assertThat(rig.audit("notice.failed"))
                .filteredOn(row -> row.reason().contains("Given up"))
                .hasSize(givenUp ? 1 : 0);
        assertThat(rig.audit("health.cleared")).isEmpty();

        rig.traffic().mend();
        minutes(15);
        assertThat(rig.audit("health.cleared")).hasSize(1);
        assertThat(told("#team")).last().asString().startsWith("Notices are getting through again");
    }

    @Test
    void stuckNoticesDoNotClearWhileAnAddressThatFailedLaterStillFails() {
        Set<String> failing = Sets.newConcurrentHashSet(List.of("#first", "#second"));
        rig.traffic()
                .always(
                        "chat.postMessage",
                        (request, service) -> failing.contains(request.form().get("channel"))
                                ? Reply.ok(Map.of("ok", false, "error", "internal_error"))
                                : service.get());
        rig.start(STOP_IDLE);
        queueNoticeTo("#first");
        minutes(15);
        assertThat(rig.audit("health.failed")).hasSize(1);

        String token = queueNoticeTo("#second");
        minutes(10);
        rig.store().update(tables -> tables.notices().withdraw(token));
        failing.remove("#first");
        minutes(10);
        assertThat(told("#first")).anyMatch(text -> text.contains("could not be delivered"));
        assertThat(rig.audit("health.cleared")).isEmpty();

        failing.clear();
        minutes(15);
        assertThat(rig.audit("health.cleared")).hasSize(1);
        assertThat(told("#second")).hasSize(2).last().asString().startsWith("Notices are getting through again");
    }

    private String queueNoticeTo(String channel) {
        String token = "news-" + channel.substring(1);
        rig.stages()
                .installation()
                .update(tx -> new NoticeQueue(tx)
                        .copy(NoticeCard.news(token, null, Reason.valueOf("News"), List.of()), Address.parse(channel)));
        return token;
    }

    @Test
    void aBillThatDoesNotLoadIsAWarning() {
        rig.watchMoney();
        rig.traffic()
                .always("CostManagement", (request, service) -> Reply.error(403, "AuthorizationFailed", "No access"));
        rig.start(STOP_IDLE);
        minutes(20);
        assertThat(told("#finops"))
                .filteredOn(text -> text.startsWith("The bill of account sandbox does not load."))
                .hasSize(1);
        assertThat(rig.fallow("status").done()).contains("warning  The bill of account sandbox");
    }

    @Test
    void aRefusedEditShowsUntilItIsCorrected() {
        rig.start(STOP_IDLE);
        rig.policies(STOP_IDLE.replace("stop", "stpo"));
        minutes(15);
        assertThat(rig.fallow("status").done()).contains("An edit to the policies was refused", "stpo");

        rig.policies(STOP_IDLE);
        minutes(15);
        assertThat(rig.fallow("status").done()).doesNotContain("refused");
        assertThat(told("#finops"))
                .hasSize(2)
                .last()
                .asString()
                .startsWith("The policies in the files are in force again.");
    }

    @Test
    void anOwnerLearnsThatSomethingIsWrongButNotWhere() {
        refuseTheCredential();
        rig.start(STOP_IDLE);
        HealthReport report = HealthReport.of(rig.stages().installation()).withoutDetails();
        assertThat(Json.write(report)).contains("An account cannot be read").doesNotContain("sandbox", "No access");
    }

    @Test
    void withNoDefaultChannelAndNoOperatorsThePoliciesChannelsAreTold() throws IOException {
        rig.write(
                "fallow.yaml",
                Files.readString(rig.folder().resolve("fallow.yaml")).replace("channel: \"#finops\"", ""));
        rig.start(Policies.DELETE_ORPHANS);
        refuseTheCredential();
        minutes(20);

        assertThat(told("#platform")).singleElement().asString().startsWith("Account sandbox could not be read");
    }
}
