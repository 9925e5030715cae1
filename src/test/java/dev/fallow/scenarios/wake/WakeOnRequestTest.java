package dev.fallow.scenarios.wake;

import static dev.fallow.testing.Policies.OFFICE;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import dev.fallow.pipeline.wake.WaitingPage;
import dev.fallow.pipeline.wake.WakeGate;
import dev.fallow.pipeline.wake.WakeGate.Decision;
import dev.fallow.requests.AccessTokens;
import dev.fallow.store.AccessToken;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WakeOnRequestTest {
    private static final String BROWSER =
            "Mozilla/5.0 (Linux; Android 12; CUBOT KingKong) AppleWebKit/537.36 Chrome/120.0 Mobile Safari/537.36";
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @AutoClose
    private final Rig rig = new Rig();

    @AutoClose
    private final Shop shop = new Shop(rig.azure());

    private String token;

    private void begin(String... more) {
        rig.slack().addUser(Shop.OWNER, "UTC");
        rig.start(
                "  - {name: nights, kinds: [azure.vm], scope: all, when: {outside: office}, action: stop, grace: 0s, mode: enforce}\n",
                String.join("", more),
                OFFICE,
                """
        environments:
          shop-test:
            scope: {groups: [rg-shop-test]}
            ready: {url: 'http://ADDRESS/health'}
            wake: {daily-limit: 2h, ignore-paths: [/api/poll*], ignore-agents: [AcmeWatch]}
          other: {scope: {groups: [rg-other]}}
        """.replace("ADDRESS", shop.address()));
        token = rig.fallow("token", "issue", "proxy", "--environment", "shop-test")
                .done()
                .strip();
        rig.tick();
    }

    private void beginAsleep() {
        rig.skip(Duration.ofHours(7));
        begin();
        rig.run(Duration.ofMinutes(5), MINUTE);
        assertThat(shop.isIn("deallocated")).isTrue();
    }

    private WakeGate gate() {
        return rig.stages().wake().gate();
    }

    private WakeGate.Answer visit() {
        return gate().visit("shop-test", token, new WakeGate.Visit("GET", "/cart?item=1", BROWSER, false));
    }

    private void visitFor(Duration time) {
        for (Instant end = rig.now().plus(time); rig.now().isBefore(end); rig.run(Duration.ofMinutes(10))) {
            assertThat(visit().decision()).isNotEqualTo(Decision.DENIED);
        }
    }

    @Test
    void manyRequestsMakeOneStartAndItSleepsAgainWhenTheyEnd() {
        beginAsleep();
        Set<String> pages = new LinkedHashSet<>();
        for (int second = 0; visit().decision() == Decision.WAKING; second += 2) {
            assertThat(second).isLessThan(120);
            pages.add(WaitingPage.html(visit()));
            rig.run(Duration.ofSeconds(2));
        }
        assertThat(pages.toString())
                .contains("shop-test is waking up", "step 1 of 3", "step 3 of 3", "http-equiv=\"refresh\"");
        assertThat(visit().decision()).isEqualTo(Decision.PASS);
        visitFor(Duration.ofHours(1));
        assertThat(Shop.calls(rig.changes())).hasSize(6).endsWith("db start", "app start", "web start");
        assertThat(rig.audit("booking.made")).as("one for each member").hasSize(3);
        assertThat(rig.fallow("explain", "db").done()).contains("Booked by a visitor's request");
        rig.run(Duration.ofMinutes(40));
        assertThat(shop.isIn("deallocated")).isTrue();
    }

    @Test
    void theWarningOfAnEnvironmentsBookingDoesNotDescribeOneOfItsMachines() {
        beginAsleep();
        rig.fallow("start", "shop-test", "--for", "10m", "--by", Shop.OWNER).done();
        rig.run(Duration.ofMinutes(9), MINUTE);
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.startsWith("The booking of shop-test ends in"))
                .singleElement()
                .asString()
                .doesNotContain("Virtual machine in", "Resource: ");
    }

    @Test
    void healthChecksAndCrawlersWakeNothing() {
        beginAsleep();
        Stream<WakeGate.Visit> robots = Stream.of(
                        "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
                        "kube-probe/1.29",
                        "ELB-HealthChecker/2.0",
                        "Uptime-Kuma/1.23.0",
                        "Edge Health Probe",
                        "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
                        "Blackbox Exporter/0.25.0",
                        "Fallow-HealthCheck",
                        "acmewatch 2",
                        "")
                .map(agent -> new WakeGate.Visit("GET", "/", agent, false));
        Stream<WakeGate.Visit> checks = Stream.of(
                        "/health",
                        "/healthz?full=1",
                        "/actuator/health/liveness",
                        "/robots.txt",
                        "/favicon.ico",
                        "/api/poll/7")
                .map(path -> new WakeGate.Visit("GET", path, BROWSER, false));
        assertThat(Streams.concat(
                        robots,
                        checks,
                        Stream.of(
                                new WakeGate.Visit("HEAD", "/", BROWSER, false),
                                new WakeGate.Visit("GET", "/", BROWSER, true))))
                .allSatisfy(visit -> assertThat(
                                gate().visit("shop-test", token, visit).decision())
                        .as(visit.toString())
                        .isEqualTo(Decision.IGNORED));
        assertThat(gate().status("shop-test", token).state().status()).hasToString("asleep");
        rig.run(Duration.ofMinutes(5));
        assertThat(rig.audit("booking.*")).isEmpty();
    }

    @Test
    void trafficAloneKeepsItUpOnlyForTheDailyLimitAndOpeningHoursUseNoneOfThat() {
        rig.skip(Duration.ofHours(4));
        begin();
        visitFor(Duration.ofHours(2));
        assertThat(rig.audit("booking.*")).isEmpty();
        visitFor(Duration.ofMinutes(150));
        assertThat(rig.changes()).as("at 20:30").isEmpty();
        visitFor(Duration.ofHours(2));
        assertThat(shop.isIn("deallocated")).isTrue();
        assertThat(Shop.calls(rig.changes())).hasSize(3);
        assertThat(WaitingPage.html(visit()))
                .contains("as long as they may today", "fallow start shop-test")
                .doesNotContain("refresh");
        assertThat(rig.slack().sections())
                .filteredOn(text -> text.contains("daily limit of 2h"))
                .hasSize(1);
        rig.fallow("start", "shop-test").done();
        rig.run(Duration.ofMinutes(2), MINUTE);
        assertThat(visit().decision()).isEqualTo(Decision.PASS);
    }

    @Test
    void aPreWarmOfAMemberTurnsNoRequestAway() {
        rig.azure().group("rg-shop-test").workspace("lab").cluster("gpu", "Standard_B2s", 1, 8);
        rig.azure().operationsTake(MINUTE);
        begin(
                "  - {name: floors, kinds: [azure.ml-cluster], scope: all, when: {outside: office}, action: {scale: {to: 0}}, mode: enforce}\n",
                "  - {name: warm, kinds: [azure.ml-cluster], scope: all, when: {during: office}, action: {scale: {to: 4}}, grace: 0s, mode: enforce}\n");
        rig.run(Duration.ofSeconds(20));
        assertThat(rig.audit("action.*")).extracting(row -> row.event()).containsExactly("action.started");
        assertThat(visit().decision()).isEqualTo(Decision.PASS);
    }

    @Test
    void anOpenTabDoesNotUndoAPersonsStop() {
        begin();
        assertThat(visit().decision()).isEqualTo(Decision.PASS);
        rig.fallow("stop", "shop-test").done();
        for (int step = 0; step < 15; step++) {
            rig.run(Duration.ofSeconds(6));
            assertThat(visit().decision()).isNotEqualTo(Decision.DENIED);
        }
        assertThat(visit().decision()).isEqualTo(Decision.COOLING_OFF);
        assertThat(shop.isIn("deallocated")).isTrue();
        visitFor(Duration.ofMinutes(20));
        assertThat(shop.isIn("running")).isTrue();
    }

    @Test
    void aTokenServesOnlyItsOwnEnvironmentAndOnlyUntilItIsRevoked() {
        beginAsleep();
        String operator = rig.fallow("token", "issue", "boss", "--role", "operator")
                .done()
                .strip();
        rig.tick();
        assertThat(gate().status("other", token).decision()).isEqualTo(Decision.DENIED);
        assertThat(gate().status("shop-test", operator).decision()).isEqualTo(Decision.DENIED);
        assertThat(rig.store().<Optional<AccessToken>>read(tables -> AccessTokens.find(tables, token)))
                .isEmpty();
        assertThat(rig.fallow("token", "list").done()).contains("proxy", "shop-test");
        assertThat(rig.fallow("token", "issue", "proxy", "--environment", "shop-tset")
                        .refusal())
                .contains("Did you mean 'shop-test'");
        rig.fallow("token", "revoke", "proxy").done();
        rig.tick();
        assertThat(visit().decision()).isEqualTo(Decision.DENIED);
    }
}
