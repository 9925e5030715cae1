package dev.fallow.daemon;

import com.google.common.base.Strings;
import dev.fallow.agent.AgentEndpoint;
import dev.fallow.config.AgentListenerSettings;
import dev.fallow.wire.Json;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.Map;
import java.util.function.Supplier;

/** The agents' two routes, for the main port and for a listener that serves nothing else. */
public final class AgentRoutes {
    private static final String PREFIX = "/api/v1/agent/";

    private interface Handler {
        AgentEndpoint.Answer answer(AgentEndpoint agentEndpoint, String bearer, String resource, String body);
    }

    private AgentRoutes() {}

    static HttpServerOptions options(AgentListenerSettings tls) {
        return new HttpServerOptions()
                .setHost(tls.listen())
                .setPort(tls.port())
                .setSsl(true)
                .setIdleTimeout(30)
                .setKeyCertOptions(new PemKeyCertOptions()
                        .setCertPath(tls.certificate().toString())
                        .setKeyPath(tls.key().toString()));
    }

    public static HttpServer serveAlone(Vertx vertx, HttpServerOptions options, Supplier<AgentEndpoint> agentEndpoint) {
        Router router = Router.router(vertx);
        mount(router, agentEndpoint);
        return vertx.createHttpServer(options)
                .requestHandler(router)
                .listen()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    static void mount(Router router, Supplier<AgentEndpoint> agentEndpoint) {
        Map.<String, Handler>of("reports", AgentEndpoint::report, "enrolments", AgentEndpoint::enrol)
                .forEach((name, handler) -> router.post(PREFIX + name)
                        .handler(BodyHandler.create(false).setBodyLimit(AgentEndpoint.LARGEST_BODY))
                        .blockingHandler(
                                context -> reply(
                                        context,
                                        handler.answer(
                                                agentEndpoint.get(),
                                                header(context, "Authorization").replaceFirst("(?i)^Bearer +", ""),
                                                header(context, "Fallow-Resource"),
                                                Strings.nullToEmpty(
                                                        context.body().asString()))),
                                false)
                        .failureHandler(context -> reply(
                                context,
                                context.statusCode() == 413
                                        ? new AgentEndpoint.Answer(413, "The body is larger than the limit of 32 KiB")
                                        : new AgentEndpoint.Answer(
                                                context.statusCode() == 400 ? 400 : 503,
                                                "The request could not be taken"))));
    }

    private static String header(RoutingContext context, String name) {
        return Strings.nullToEmpty(context.request().getHeader(name));
    }

    private static void reply(RoutingContext context, AgentEndpoint.Answer answer) {
        context.response()
                .setStatusCode(answer.status())
                .putHeader("Content-Type", answer.status() < 400 ? "application/json" : "application/problem+json")
                .end(Json.write(answer));
    }
}
