package dev.fallow.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.testing.Browser;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Program;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The pages in a phone's browser, on one packaged daemon. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Execution(ExecutionMode.SAME_THREAD)
class ConsoleSlowIT {
    private static final String POLICIES = """
            policies:
              - {name: idle, kinds: azure.vm, scope: all, when: {idle: {for: 2h}}, action: stop, grace: 20h, mode: enforce}
              - {name: orphans, kinds: azure.public-ip, scope: all, when: {orphaned: {for: 0s}}, action: delete, grace: 0s, mode: approve}
            environments:
              shop: {scope: {names: [trainer]}}
            """;

    private final Sandbox sandbox = new Sandbox(InstantSource.system(), InstantSource.system());
    private final Deque<AutoCloseable> running = new ArrayDeque<>(List.of(sandbox));
    private Path configuration;
    private Browser browser;
    private Program daemon;
    private String address;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        Stream.of("trainer", "builder")
                .forEach(name ->
                        sandbox.azure().group("rg").vm(name, "Standard_D4s_v5").tag("owner", "ann@example.com"));
        sandbox.azure().group("rg").vm("shared", "Standard_B2s");
        sandbox.azure().group("rg").publicIp("spare");
        sandbox.slack().addUser("ann@example.com", "Asia/Tokyo");
        configuration = sandbox.writeConfiguration(folder, true);
        Files.writeString(folder.resolve("policies"), POLICIES);
        browser = new Browser();
        running.push(browser);
        browser.becomeAPhoneIn("Asia/Tokyo");
        daemon = new Program(folder, Map.of("FALLOW_PORT", "0"), "run");
        running.push(daemon);
        address = daemon.ready();
        await().atMost(Duration.ofMinutes(2))
                .until(() -> fallow("findings", "--format", "csv").split("To be stopped after", -1).length == 4);
    }

    @AfterAll
    void stop() throws Exception {
        while (!running.isEmpty()) {
            running.pop().close();
        }
    }

    @Test
    @Order(1)
    void anOwnersFirstPageHasHerThingsWithLargeControlsAndADoubleClickDoesNothingTwice() {
        signIn("ann@example.com", "owner", "/");
        browser.awaitText("#mine", "(Tokyo)");
        assertThat(browser.text("main"))
                .contains("shop", "trainer", "builder", "running")
                .doesNotContain("shared");
        assertThat(browser.evaluate(
                        "document.querySelector('#mine button').getBoundingClientRect().bottom < innerHeight"))
                .isEqualTo("true");
        assertThat(smallTargets()).isEqualTo("[]");

        browser.type("#mine [name=period]", "3 days");
        browser.doubleClick("#mine .joined button");
        browser.awaitText("#mine", "Snoozed for every policy");
        assertThat(fallow("audit", "list", "--event", "snooze.set", "--format", "csv")
                        .lines())
                .hasSize(2);
        browser.press("End this snooze");
        browser.awaitText("#toast", "no longer snoozed");
        browser.press("Start");
        browser.awaitText("#booked", "Booked until");
        browser.press("Cancel");
        browser.awaitText("#toast", "Cancelled the booking");
    }

    @Test
    void theBookingFormNeedsATargetAndNamesItBeforeAStop() {
        signIn("ops", "operator", "/bookings");
        browser.awaitText("#unbooked", "Nothing is booked");
        browser.press("Book the stop");
        assertThat(browser.evaluate("[document.activeElement.name, document.querySelector('dialog').open]"))
                .isEqualTo("[ids, false]");

        browser.type("#book [name=ids]", "builder");
        browser.type("#book [name=at]", LocalDate.now(ZoneOffset.UTC).plusDays(30) + " 09:00");
        browser.press("Book the stop");
        browser.awaitText("#question", "What: builder");
        browser.press("Yes, stop");
        browser.awaitText(".bookings", "09:00 (Tokyo)");
        assertThat(browser.text("main")).contains("1 booking and 1 environment").doesNotContain("Nothing is booked");
        assertThat(smallTargets()).isEqualTo("[]");
        browser.press("Cancel");
        browser.awaitText("#unbooked", "Nothing is booked");
    }

    @Test
    void aRefusedPageDoesNotLookLikeALostConnection() {
        browser.forget();
        signIn("ann@example.com", "owner", "/bookings");
        // The first page of a visit is fetched again, once the browser has given its zone.
        browser.awaitText("#clock", "(Tokyo)");
        assertThat(browser.text("body"))
                .contains("An owner sees only their own")
                .doesNotContain("how things stood");
        assertThat(browser.errors()).allMatch(error -> error.contains("403"));
    }

    @Test
    void anOperatorsHeaderFitsOneRowOfALaptop() {
        signIn("operations@example.com", "operator", "/");
        browser.becomeALaptop();
        try {
            browser.awaitText("nav", "Yours");
            assertThat(browser.evaluate(
                            "document.querySelector('.who').offsetTop < document.querySelector('nav').offsetHeight"))
                    .isEqualTo("true");
        } finally {
            browser.becomeAPhoneIn("Asia/Tokyo");
        }
    }

    @Test
    void theSavingsChartEndsWhereTheCountingEnded() {
        signIn("ops", "operator", "/");
        assertThat(browser.evaluate("""
                (({ times, totals }) => times.map((time, i) => `${new Date(time * 1000).toISOString().slice(5, 16)} ${totals[0][i]}`))(runningTotals(
                    [{ key: '2027-01-04', currency: 'USD', amount: 10 }, { key: '2027-01-05', currency: 'USD', amount: 3 }],
                    Date.parse('2027-01-05T06:30Z') / 1000))""")).isEqualTo("[01-04T00:00 0, 01-05T00:00 10, 01-05T06:30 13]");
    }

    @Test
    void aSnoozeShowsItsScopeAndEndingSomeoneElsesAsksFirst() {
        fallow("snooze", "shared", "--for", "9d", "--policy", "idle", "--reason", "Legal hold", "--by", "legal");
        signIn("ops", "operator", "/snoozes?by=legal");
        browser.press("shared");
        browser.awaitText("#snoozes", "for policy idle only");
        browser.awaitText(".chart", "CPU");
        assertThat(browser.text(".chart")).doesNotContain("--");
        assertThat(smallTargets()).isEqualTo("[]");
        browser.back();
        browser.click("[data-all]");
        browser.press("End those ticked");
        browser.awaitText("#question", "Legal hold");
        browser.press("Yes, end");
        browser.awaitText("#list", "No snooze matches");
    }

    @Test
    void theListRefreshesKeepsItsTicksAndAsksBeforeADelete() {
        signIn("ops", "operator", "/findings?q=rg/spare");
        browser.click("#list [name=ids]");
        fallow("pause", "--policy", "orphans", "--reason", "Freeze");
        browser.awaitText("#banner", "Policy orphans was paused");
        browser.awaitText("#list", "Freeze");
        assertThat(smallTargets()).isEqualTo("[]");
        browser.press("Approve");
        browser.awaitText("#question", "Delete spare? Lost for good");
        browser.press("Cancel");
        assertThat(fallow("audit", "list", "--event", "finding.approved")).doesNotContain("spare");
        browser.press("Approve");
        browser.press("Yes, delete");
        browser.awaitText("#toast", "Approved that spare be deleted");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aBrokenPolicyFileAndAStoppedDaemonAreShown() throws IOException {
        signIn("ops", "operator", "/");
        browser.awaitText("#aside", "fresh");
        Files.writeString(configuration.resolveSibling("policies"), "policies: [");
        browser.awaitText("#banner", "An edit to the policies was refused");
        assertThat(browser.errors()).isEmpty();
        daemon.kill();
        browser.awaitText("#unreachable", "Fallow cannot be reached");
        assertThat(browser.text("#aside")).doesNotContain("fresh");
    }

    private String smallTargets() {
        return browser.evaluate("""
                [...document.querySelectorAll('a:not(.skip), button, select, summary, .tick, input:not([type=checkbox])')]
                    .filter(one => one.checkVisibility() && Math.min(one.offsetWidth, one.offsetHeight) < 44).map(one => one.outerHTML)""");
    }

    private void signIn(String name, String role, String path) {
        browser.open(address + "/sign-in?token=" + fallow("token", "issue", name, "--role", role) + "&next="
                + URLEncoder.encode(path, UTF_8));
    }

    private String fallow(Object... arguments) {
        return Outcome.fallow(Stream.concat(Stream.of(arguments), Stream.of("--config", configuration))
                        .toArray())
                .out()
                .strip();
    }
}
