package dev.fallow.daemon;

import dev.fallow.pipeline.wake.WakeGate;
import io.quarkus.runtime.StartupEvent;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.Optional;

/** Mounts Fallow's own routes on the main port, and opens the agents' TLS listener if one is configured. */
@Singleton
final class AgentListeners {
    // Lazy, because routes are mounted before Kafka's channels exist, and the stages need those.
    private final Provider<Stages> stages;

    /** An event loop must not wait for the stages to be made. */
    private volatile Optional<WakeGate> gate = Optional.empty();

    private final Provider<StageScheduler> scheduler;

    AgentListeners(Provider<Stages> stages, Provider<StageScheduler> scheduler) {
        this.scheduler = scheduler;
        this.stages = stages;
    }

    void route(@Observes Router router, Daemon daemon) {
        new CloudEventRoutes(
                        daemon.configuration().cloudEvents().token(),
                        () -> stages.get().eventIntake(),
                        () -> scheduler.get().readEvents())
                .mount(router);
        AgentRoutes.mount(router, () -> stages.get().agentEndpoint());
        WakeRoutes.mount(router, () -> gate);
    }

    void listen(@Observes StartupEvent event, Vertx vertx, Daemon daemon) {
        gate = Optional.of(stages.get().wake().gate());
        daemon.configuration()
                .agentListener()
                .ifPresent(tls -> AgentRoutes.serveAlone(
                        vertx, AgentRoutes.options(tls), () -> stages.get().agentEndpoint()));
    }
}
