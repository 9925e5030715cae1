package dev.fallow.prometheus;

import dev.fallow.model.CloudFailure;
import dev.fallow.model.DoctorCheck;
import dev.fallow.model.Span;
import dev.fallow.model.Words;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.Metric;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs every query over the last hour for {@code doctor}, and says which of the listed machines the answers cover. */
public final class PrometheusSurvey {
    private static final String SUBJECT = "Prometheus";

    private final String label;
    private final List<Resource> resources = new ArrayList<>();
    private @Nullable Readings readings;
    private String failure = "";

    public PrometheusSurvey(PrometheusSettings settings, Instant now) {
        label = settings.label();
        try {
            readings = new Readings(new PrometheusApi(settings), new Span(now.minus(Duration.ofHours(1)), now), true);
        } catch (CloudFailure e) {
            failure = e.reason();
        }
    }

    public void see(Resource resource) {
        if (Machine.isOne(resource) || !resource.capacity().members().isEmpty()) {
            resources.add(resource);
        }
    }

    public boolean measuresGpuOf(Resource resource) {
        return Machine.in(resource, any -> true).stream()
                .anyMatch(machine -> metricsOf(machine).contains(Metric.GPU));
    }

    public DoctorCheck check() {
        if (readings == null) {
            return DoctorCheck.failed(
                    SUBJECT,
                    failure,
                    "Check prometheus.url, its token and its queries. Azure's service needs the role Monitoring Data Reader.");
        }
        List<Machine> machines = Machine.among(resources::stream);
        Set<String> strangers = readings.labels();
        machines.forEach(machine -> machine.labels().forEach(strangers::remove));
        List<Set<Metric>> running =
                machines.stream().filter(Machine::running).map(this::metricsOf).toList();
        long measured = running.stream().filter(metrics -> !metrics.isEmpty()).count();
        String found = "It measures " + measured + " of " + Words.count(running.size(), "running machine")
                + ", and the GPU of "
                + running.stream()
                        .filter(metrics -> metrics.contains(Metric.GPU))
                        .count()
                + (strangers.isEmpty()
                        ? ""
                        : ". These values of " + label + " name no machine, or several: "
                                + Words.some(List.copyOf(strangers)));
        return measured == 0
                ? DoctorCheck.warning(
                        SUBJECT,
                        found,
                        "Give each series the label " + label
                                + ", with the machine's id or name. See docs/prometheus.md.")
                : DoctorCheck.ok(SUBJECT, found);
    }

    private Set<Metric> metricsOf(Machine machine) {
        return readings == null ? Set.of() : readings.of(machine).series().keySet();
    }
}
