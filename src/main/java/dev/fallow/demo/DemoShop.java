package dev.fallow.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import dev.fallow.demo.sandbox.Listener;
import dev.fallow.demo.sandbox.Sandbox;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.engine.Installation;
import dev.fallow.engine.wake.EnvironmentState;
import dev.fallow.model.Role;
import dev.fallow.policy.Environment;
import dev.fallow.requests.AccessTokens;
import dev.fallow.requests.Actor;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The demo's three-tier environment, with its application, an owner who books it for Saturday, and a visitor who wakes it on the first night. */
public final class DemoShop implements AutoCloseable {
    private static final String NAME = "shop-test";
    private static final String OWNER = "shop-team@example.com";

    /** One second of the demo is ten minutes, so the times are longer than real ones would be. */
    private static final String POLICIES = """
      environments:
        shop-test:
          scope: {groups: [rg-shop-test]}
          ready: {url: "http://%s:%d/health", within: 1h}
          wake: {sleep-after: 1h, daily-limit: 12h}

      policies:
        - name: shop-test-overnight
          kinds: [azure.vm]
          scope: {groups: [rg-shop-test]}
          when: {outside: office}
          action: stop
          mode: enforce
      """;

    private final List<AzureObject> tiers;
    private final HttpServer application;

    /** Adds the machines to the sandbox, and their policy to the folder. */
    public DemoShop(Sandbox sandbox, Path policies) throws IOException {
        ResourceGroup group =
                sandbox.azure().group("rg-shop-test").tag("env", "staging").tag("owner", OWNER);
        tiers = List.of(
                group.vm("staging-db", "Standard_D4s_v5").tag("start-order", "1"),
                group.vm("staging-app", "Standard_D4s_v5").tag("start-order", "2"),
                group.vm("staging-web", "Standard_B2s").tag("start-order", "3"));
        application =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        application.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(
                        tiers.stream().allMatch(tier -> tier.power().equals("running")) ? 200 : 502, -1);
            }
        });
        application.start();
        Files.writeString(
                policies.resolve("shop-test.yaml"),
                POLICIES.formatted(Listener.HOST, application.getAddress().getPort()));
    }

    /** Plays the owner, and then a proxy with one visitor. */
    public void play(Installation installation, String address, Consumer<String> print) {
        Environment environment =
                installation.config().policies().environments().get(NAME);
        if (environment == null) {
            return;
        }
        String token = installation.write(tx ->
                new AccessTokens(tx.tables(), tx.audit(), tx.now()).issueToWake("demo-proxy", environment, OWNER));
        URI url = URI.create(address + "/wake/" + NAME + "?token=" + token);
        while (installation
                .store()
                .read(tables -> EnvironmentState.of(tables, environment))
                .filter(state -> state.status() == EnvironmentState.Status.ASLEEP)
                .isEmpty()) {
            pause();
        }
        print.accept("\nEnvironment " + NAME + " is asleep. Its owner types: fallow start " + NAME
                + " --at 'Sat 09:00' --for 6h");
        print.accept(new BookingRequests(installation, new Actor(OWNER, Set.of(Role.OWNER), Set.of(OWNER)))
                .start(new BookingForm(List.of(NAME), "6h", "Sat 09:00", null, null, "Load test"))
                .text());
        print.accept(
                "A visitor opens its site. To see the page that they get, open this while it sleeps: " + url + "\n");
        visit(url, print);
    }

    static void visit(URI url, Consumer<String> print) {
        HttpClient http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();
        HttpRequest request =
                HttpRequest.newBuilder(url).header("User-Agent", "Mozilla/5.0").build();
        String shown = "";
        for (boolean served = false; !served; pause()) {
            Optional<HttpResponse<String>> answered = http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .handle((answer, failure) -> Optional.ofNullable(answer))
                    .join();
            // The daemon stops listening before the demo's threads end. A visitor would reload the page.
            if (answered.isEmpty()) {
                continue;
            }
            HttpResponse<String> reply = answered.get();
            served = reply.statusCode() != 503;
            String page = reply.statusCode() == 204
                    ? "the proxy passes the request on to the shop"
                    : reply.statusCode() + " " + reply.body().replaceFirst("(?s).*role=\"status\">(.*?)</p>.*", "$1");
            if (!page.equals(shown)) {
                print.accept("          Visitor of " + NAME + ": " + page);
                shown = page;
            }
        }
    }

    private static void pause() {
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
    }

    @Override
    public void close() {
        application.stop(0);
    }
}
