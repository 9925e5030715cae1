package dev.fallow.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Joiner;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.model.Role;
import dev.fallow.testing.IdentityProvider;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Program;
import dev.fallow.web.signin.Authentication;
import dev.fallow.wire.Json;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The packaged daemon behind a real OpenID Connect exchange. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
class SignInIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final Set<String> FOR_OWNERS = Set.of(
            "/",
            "/banners",
            "/api/v1/status",
            "/mine",
            "/snoozes",
            "/api/v1/snoozes",
            "/api/v1/history",
            "/findings",
            "/resource",
            "/api/v1/findings",
            "/api/v1/findings.csv",
            "/api/v1/resources",
            "/api/v1/resource",
            "/api/v1/activity",
            "/api/v1/openapi");
    private static final String FORM = "application/x-www-form-urlencoded";
    private static final Map<Role, Map<String, Object>> PEOPLE = Map.of(
            Role.OWNER,
            Map.of("email", "Ann@example.com", "email_verified", true),
            Role.VIEWER,
            Map.of("email", "cfo@example.com", "groups", List.of("finance")),
            Role.OPERATOR,
            Map.of("email", "ops@example.com", "roles", List.of("Platform")));

    /** A browser's cookies, or a script's token. */
    private record Caller(HttpClient client, Map<String, String> headers) {
        Caller(Map<String, String> headers) {
            this(
                    HttpClient.newBuilder()
                            .version(HttpClient.Version.HTTP_1_1)
                            .followRedirects(HttpClient.Redirect.NEVER)
                            .build(),
                    headers);
        }
    }

    private final Sandbox sandbox = new Sandbox(InstantSource.system(), InstantSource.system());
    private final AzureObject hers = sandbox.azure()
            .group("rg")
            .vm("hers", "Standard_B2s")
            .tag("owner", "ann@example.com")
            .tag("note", MARKUP);
    private final AzureObject others =
            sandbox.azure().group("rg").vm("others", "Standard_D4s_v5").tag("fallow-keep", MARKUP);
    private final Map<Role, Caller> signedIn = new EnumMap<>(Role.class);
    private IdentityProvider provider;
    private Program daemon;
    private Path configuration;
    private String address;

    @BeforeAll
    void start(@TempDir Path folder) throws Exception {
        provider = new IdentityProvider();
        configuration = sandbox.writeConfiguration(folder, true);
        Files.writeString(
                folder.resolve("policies"),
                "policies:\n" + Policies.STOP_IDLE.replace("enforce", "approve")
                        + "  - {name: watched, kinds: azure.public-ip, scope: all, when: {orphaned: {for: 0s}}, action: report, notify: {approvers: [bob@example.com]}}\n"
                        + "  - {name: orphans, kinds: azure.public-ip, scope: all, when: {orphaned: {for: 0s}}, action: delete, grace: 0s, mode: approve}\n");
        Stream.of("address", "spare")
                .forEach(name -> sandbox.azure().group("rg").publicIp(name));
        Files.writeString(
                configuration,
                "  port: 0\n  console: {oidc: {issuer: '" + provider.issuer() + "', client-id: fallow, client-secret: "
                        + IdentityProvider.SECRET + ", viewers: [finance], operators: [platform]}}\n",
                StandardOpenOption.APPEND);
        daemon = new Program(folder, Map.of(), "run");
        address = daemon.ready();
        PEOPLE.forEach((role, claims) -> signedIn.put(role, signIn(claims)));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> get(signedIn.get(Role.VIEWER), "/api/v1/findings")
                        .body()
                        .contains("\"total\":6"));
    }

    @AfterAll
    void stop() {
        daemon.close();
        provider.close();
        sandbox.close();
    }

    @Test
    void everyRouteIsClosedWithoutASignInAndKeepsToEachRole() {
        List<String> routes = Stream.of(OwnerPages.class, BacktestPages.class, RestApi.class, Pages.class)
                .flatMap(type -> Stream.of(type.getDeclaredMethods())
                        .filter(method ->
                                method.isAnnotationPresent(GET.class) || method.isAnnotationPresent(POST.class))
                        .map(method -> (method.isAnnotationPresent(GET.class) ? "GET " : "POST ")
                                + (type == RestApi.class ? "/api/v1/" : "/")
                                + Optional.ofNullable(method.getAnnotation(jakarta.ws.rs.Path.class))
                                        .map(jakarta.ws.rs.Path::value)
                                        .orElse("")))
                .flatMap(route ->
                        Stream.of(ConsoleCommands.Verb.values()).map(verb -> route.replace("{verb}", verb.toString())))
                .distinct()
                .collect(Collectors.toList());
        routes.add("GET /api/v1/openapi");
        assertThat(routes).hasSizeGreaterThan(30);
        for (String route : routes) {
            String path = route.substring(route.indexOf(' ') + 1);
            boolean reads = route.startsWith("GET");
            Function<Caller, Integer> status =
                    caller -> (reads ? get(caller, path + "?policy=idle&id=" + hers.id()) : post(caller, path, hers))
                            .statusCode();
            assertThat(status.apply(new Caller(Map.of())))
                    .as(route)
                    .isEqualTo(reads && !path.startsWith("/api") ? 302 : 401);
            for (Role role : Role.values()) {
                boolean allowed = reads
                        ? role != Role.OWNER || FOR_OWNERS.contains(path)
                        : path.equals("/backtest")
                                ? role != Role.OWNER
                                : path.matches("/mine/(cancel|extend)")
                                        || role == Role.OPERATOR
                                        || (role == Role.OWNER && !path.matches(".*(pause|resume)"));
                // A request that is allowed may still find nothing to approve or undo.
                assertThat(status.apply(signedIn.get(role)))
                        .as(route + " as " + role)
                        .isIn(
                                path.startsWith("/demo")
                                        ? Set.of(403, 404)
                                        : !allowed ? Set.of(403) : reads ? Set.of(200, 303) : Set.of(200, 400));
            }
        }
    }

    @Test
    void anOwnerSeesAndChangesOnlyTheirOwnAndIsAuditedByName() {
        Caller owner = signedIn.get(Role.OWNER);
        Stream.of("/findings?q=s", "/api/v1/findings", "/api/v1/findings.csv", "/api/v1/resources")
                .forEach(path ->
                        assertThat(get(owner, path).body()).contains("hers").doesNotContain("others"));
        assertThat(get(owner, "/resource?id=" + others.id()).statusCode()).isEqualTo(403);
        assertThat(post(owner, "/api/v1/requests/snooze", others).statusCode()).isEqualTo(403);
        assertThat(post(owner, "/requests/snooze", hers).statusCode()).isEqualTo(200);
        assertThat(post(owner, "/requests/unsnooze", hers).statusCode()).isEqualTo(200);
        assertThat(get(signedIn.get(Role.VIEWER), "/api/v1/audit?q=snooze.set").body())
                .contains("\"actor\":\"ann@example.com\"");
        assertThat(get(signIn(Map.of("email", "ann@example.com", "email_verified", false)), "/api/v1/findings")
                        .body())
                .doesNotContain("hers");
    }

    @Test
    void everyListHasTheSamePagingFields() {
        for (String list : List.of(
                "findings?",
                "resources?",
                "snoozes?",
                "audit?",
                "policies?",
                "bookings?",
                "environments?",
                "history?id=" + hers.id() + "&")) {
            JsonNode page = Json.read(
                    get(signedIn.get(Role.VIEWER), "/api/v1/" + list + "page=2&size=1")
                            .body(),
                    JsonNode.class);
            assertThat(page.properties())
                    .as(list)
                    .extracting(Map.Entry::getKey)
                    .contains("items", "total", "page", "size");
            assertThat(List.of(page.path("page").asInt(), page.path("size").asInt()))
                    .as(list)
                    .containsExactly(2, 1);
        }
    }

    @Test
    void thePoliciesAreAWholeArrayUnlessAPageIsAskedFor() {
        Function<String, JsonNode> policies = query -> Json.read(
                get(signedIn.get(Role.VIEWER), "/api/v1/policies" + query).body(), JsonNode.class);
        JsonNode all = policies.apply("");
        assertThat(all.isArray()).isTrue();
        assertThat(all.size()).isEqualTo(3);
        JsonNode last = policies.apply("?page=2&size=2");
        assertThat(last.path("total").asInt()).isEqualTo(3);
        assertThat(last.path("items")).extracting(policy -> policy.path("name")).containsExactly(all.at("/2/name"));
        assertThat(policies.apply("?page=1").path("items")).hasSize(3);
    }

    @Test
    void viewersAndOperatorsSeeEveryBookingAndAnOwnerOnlyHerOwn() {
        Caller operator = signedIn.get(Role.OPERATOR);
        Caller owner = signedIn.get(Role.OWNER);
        // So far ahead that the other tests' findings stay as they are.
        String at = LocalDate.now(ZoneOffset.UTC).plusDays(30) + "T09:00:00Z";
        List<String> ids = Stream.of(hers, others)
                .map(machine -> {
                    HttpResponse<String> reply = send(
                            operator,
                            "/api/v1/requests/start",
                            "application/json",
                            Json.write(Map.of("ids", List.of(machine.id()), "at", at, "reason", MARKUP)));
                    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
                    return Json.read(reply.body(), JsonNode.class)
                            .at("/bookings/0")
                            .asText();
                })
                .toList();

        assertThat(get(operator, "/bookings").body()).contains(ids).contains("Book the start");
        assertThat(get(signedIn.get(Role.VIEWER), "/bookings").body())
                .contains("<b>hers</b>", "<b>others</b>", ": &lt;img")
                .doesNotContain("hx-post=\"/mine/", "<img src=x");
        assertThat(get(owner, "/bookings").statusCode()).isEqualTo(403);
        Stream.of("/mine", "/api/v1/bookings")
                .forEach(path -> assertThat(get(owner, path).body())
                        .as(path)
                        .contains(ids.get(0))
                        .doesNotContain(ids.get(1), "others"));
        assertThat(get(owner, "/api/v1/bookings/" + ids.get(1)).statusCode()).isEqualTo(404);
        assertThat(send(owner, "/mine/cancel", FORM, "ids=" + ids.get(1)).statusCode())
                .isEqualTo(403);

        ids.forEach(id -> assertThat(
                        send(operator, "/mine/cancel", FORM, "ids=" + id).statusCode())
                .isEqualTo(200));
        assertThat(get(operator, "/bookings").body()).doesNotContain(ids);
    }

    @Test
    void aChangeByCookieNeedsItsCsrfToken() {
        assertThat(post(
                                new Caller(Map.of(
                                        "Cookie",
                                        signedIn.get(Role.OPERATOR).headers().get("Cookie"))),
                                "/requests/pause",
                                hers)
                        .statusCode())
                .isEqualTo(403);
    }

    @Test
    void scriptsUseTheProvidersTokensOrFallowsOwn() {
        Function<String, Integer> status =
                token -> get(new Caller(Map.of("Authorization", "Bearer " + token)), "/api/v1/overview")
                        .statusCode();
        String own = Outcome.fallow("token", "issue", "export", "--config", configuration)
                .done()
                .strip();
        assertThat(Stream.of(own, provider.token(PEOPLE.get(Role.VIEWER))).map(status))
                .containsOnly(200);
        Outcome.fallow("token", "revoke", "export", "--config", configuration).done();
        assertThat(Stream.of(
                                own,
                                "nonsense",
                                provider.token(Map.of("aud", "another-app", "groups", List.of("finance"))),
                                provider.token(Map.of("exp", 1, "groups", List.of("finance"))))
                        .map(status))
                .containsOnly(401);
    }

    @Test
    void badInputGetsItsCause() {
        Caller operator = signedIn.get(Role.OPERATOR);
        Map.of(
                        "/api/v1/findings?status=dew",
                        "Choose from: due",
                        "/api/v1/findings?size=9999",
                        "from 1 to 500",
                        "/api/v1/audit?before=x",
                        "whole number",
                        "/api/v1/savings?month=June",
                        "not a month",
                        "/api/v1/resource?id=nothing",
                        "No resource",
                        "/api/v1/nothing",
                        "nothing at /api/v1/nothing")
                .forEach((path, cause) -> isProblem(get(operator, path), cause));
        Map.of(
                        "{",
                        "not a JSON object",
                        "{\"polcy\": \"idle\"}",
                        "unknown key 'polcy'",
                        "{\"ids\": [\"" + hers.id() + "\"], \"period\": \"soon\"}",
                        "'period' is 'soon'",
                        "{}",
                        "Choose from 1")
                .forEach((body, cause) ->
                        isProblem(send(operator, "/api/v1/requests/snooze", "application/json", body), cause));
        isProblem(send(operator, "/requests/snooze", FORM, "ids=%zz"), "percent sign");
        isProblem(send(operator, "/api/v1/requests/snooze", "application/json", " ".repeat(300_000)), "256 KiB");
    }

    @Test
    void anApprovalHoldsOnlyForWhatWasShownAndOnlyFromThoseWhoHaveASay() {
        Caller operator = signedIn.get(Role.OPERATOR);
        Caller bob = signIn(Map.of("upn", "bob@example.com", "email", "robert@example.com", "xms_edov", true));
        JsonNode finding = Json.read(
                        get(operator, "/api/v1/findings?q=spare&policy=orphans").body(), JsonNode.class)
                .at("/items/0");
        String id = finding.path("id").asText();
        String ticket = finding.at("/approval/ticket").asText();
        assertThat(get(operator, "/findings?stage=approval&approver=me").body())
                .contains(ticket, "To be deleted", "Lost for good: The address");
        Stream.of("approve", "snooze", "undo")
                .forEach(verb ->
                        isProblem(send(bob, "/requests/" + verb, FORM, "period=1d&ids=" + ticket), "not yours"));
        isProblem(send(operator, "/requests/approve", FORM, "ids=" + id), "approval.ticket");
        isProblem(send(operator, "/requests/approve", FORM, "ids=" + id + "~0123456789ab"), "has changed");
        String his = Json.read(
                        get(bob, "/api/v1/findings?q=address&policy=watched").body(), JsonNode.class)
                .at("/items/0/id")
                .asText();
        assertThat(send(bob, "/requests/snooze", FORM, "period=1d&ids=" + his).body())
                .contains("for policy watched only");
    }

    @Test
    void tagsStayTextUnderAStrictPolicyAndNoSecretShows() throws IOException {
        for (String path : List.of(
                "/findings",
                "/resource?id=" + hers.id(),
                "/resource?id=" + others.id(),
                "/audit",
                "/findings?q=" + URLEncoder.encode("\">" + MARKUP, UTF_8))) {
            HttpResponse<String> page = get(signedIn.get(Role.OPERATOR), path);
            assertThat(page.body()).as(path).contains("&lt;img").doesNotContain("<img src=x");
            assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                    .startsWith("default-src 'none'")
                    .doesNotContain("unsafe");
        }
        assertThat(daemon.output()
                        + Outcome.fallow("audit", "export", "--config", configuration)
                                .done())
                .doesNotContain(IdentityProvider.SECRET, "sandbox-secret", "xoxb-", "token=", "ERROR");
        Stream.of("/q/health/ready", "/q/metrics")
                .forEach(path -> assertThat(get(new Caller(Map.of()), path))
                        .satisfies(reply -> assertThat(reply.statusCode() + reply.body())
                                .startsWith("200")
                                .doesNotContain("hers", "example.com")));
    }

    private static void isProblem(HttpResponse<String> reply, String cause) {
        assertThat(reply.statusCode()).as(reply.body()).isBetween(400, 499);
        assertThat(reply.headers().firstValue("Content-Type").orElseThrow()).startsWith(HttpError.MEDIA_TYPE);
        assertThat(Json.read(reply.body(), JsonNode.class).path("detail").asText())
                .contains(cause);
    }

    /** Follows the redirects through the provider and back, as a browser would. */
    private Caller signIn(Map<String, Object> claims) {
        provider.nextPerson(claims);
        Map<String, String> cookies = new TreeMap<>(Map.of("other", "cookie"));
        Supplier<String> header =
                () -> Joiner.on("; ").withKeyValueSeparator('=').join(cookies);
        HttpResponse<String> reply = null;
        for (String next = "/findings";
                next != null;
                next = reply.headers().firstValue("Location").orElse(null)) {
            reply = get(new Caller(Map.of("Cookie", header.get())), next);
            reply.headers()
                    .allValues("Set-Cookie")
                    .forEach(cookie ->
                            cookies.put(cookie.replaceFirst("=.*", ""), cookie.replaceFirst("[^=]*=([^;]*).*", "$1")));
            cookies.values().removeIf(String::isEmpty);
        }
        assertThat(reply.body()).as(reply.toString()).contains("<h1>Findings", cookies.get(Authentication.CSRF));
        return new Caller(Map.of("Cookie", header.get(), "X-CSRF-Token", cookies.get(Authentication.CSRF)));
    }

    private HttpResponse<String> get(Caller caller, String path) {
        return send(caller, path, null, null);
    }

    private HttpResponse<String> post(Caller caller, String path, AzureObject thing) {
        return path.startsWith("/api")
                ? send(caller, path, "application/json", Json.write(Map.of("ids", List.of(thing.id()), "period", "1d")))
                : send(caller, path, FORM, "period=1d&ids=" + thing.id());
    }

    private HttpResponse<String> send(Caller caller, String path, String type, String body) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(address).resolve(path)).timeout(Duration.ofSeconds(30));
        caller.headers().forEach(request::header);
        if (body != null) {
            request.header("Content-Type", type).POST(HttpRequest.BodyPublishers.ofString(body));
        }
        return caller.client()
                .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
