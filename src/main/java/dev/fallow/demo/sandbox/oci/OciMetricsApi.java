package dev.fallow.demo.sandbox.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.Request;
import dev.fallow.demo.sandbox.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pretend Monitoring service, with its limits on one reply and its counters that only climb. */
final class OciMetricsApi {
    private static final int MOST_STREAMS = 2_000;
    private static final int MOST_POINTS = 100_000;
    private static final long SLOT = 300;
    /** How far back from the present there are points of five minutes. */
    private static final Duration FINE_RANGE = Duration.ofDays(30);
    /** What a counter has reached on a machine that has been up for long. */
    private static final double LONG_RUNNING = 4e12;

    private static final Pattern QUERY = Pattern.compile(
            "(\\w+)\\[(?:5m|1h)](?:\\{resourceId =~ \"([^\"]+)\"})?\\.groupBy\\(resourceId\\)\\.(?:mean|max|sum)\\(\\)");
    private static final Map<String, String> EMITTERS = Map.of(
            "oci_computeagent CpuUtilization",
            "instances",
            "oci_computeagent MemoryUtilization",
            "instances",
            "oci_computeagent NetworksBytesIn",
            "instances",
            "oci_computeagent NetworksBytesOut",
            "instances",
            "oci_datascience CpuUtilization",
            "notebookSessions",
            "oci_datascience_modeldeploy CpuUtilization",
            "modelDeployments",
            "oci_datascience_modeldeploy PredictRequestCount",
            "modelDeployments",
            "oci_datascience_compute_target ComputeTargetCPUUtilization",
            "computeTargets");

    /** A database's metrics, with the collection that emits them, what they read with no users, and what each percent of CPU adds. */
    private record Gauge(String collection, double noise, double perCpu) {}

    private static final Map<String, Gauge> DATABASES = Map.of(
            "oci_autonomous_database CpuUtilization", new Gauge("autonomousDatabases", 0.3, 1),
            "oci_autonomous_database Sessions", new Gauge("autonomousDatabases", 0, 0.5),
            "oci_autonomous_database CurrentLogons", new Gauge("autonomousDatabases", 0, 1),
            "oci_database_cluster CpuUtilization", new Gauge("dbSystems", 3, 1),
            "oci_mysql_database CPUUtilization", new Gauge(OciServices.MYSQL, 0.5, 1),
            "oci_mysql_database CurrentConnections", new Gauge(OciServices.MYSQL, 3, 1),
            "oci_mysql_database ActiveConnections", new Gauge(OciServices.MYSQL, 1, 0.2));

    private final PretendOci oci;

    OciMetricsApi(PretendOci oci) {
        this.oci = oci;
    }

    Reply answer(Request request, String region) {
        JsonNode body = request.json();
        Matcher query = QUERY.matcher(body.path("query").asText());
        String resolution = body.path("resolution").asText();
        if (!query.matches() || !query.group().contains("[" + resolution + "]")) {
            return Reply.ociError(400, "InvalidParameter", "The query or its resolution is not understood.");
        }
        Instant from = Instant.parse(body.path("startTime").asText());
        Instant until = Instant.parse(body.path("endTime").asText());
        String name = query.group(1);
        List<String> named = Splitter.on('|').omitEmptyStrings().splitToList(Strings.nullToEmpty(query.group(2)));
        Gauge gauge = DATABASES.get(body.path("namespace").asText() + " " + name);
        List<OciObject> emitters = oci
                .all(
                        gauge != null
                                ? gauge.collection()
                                : EMITTERS.getOrDefault(body.path("namespace").asText() + " " + name, ""))
                .stream()
                .filter(thing -> thing.region().equals(region)
                        && thing.text("/compartmentId").equals(request.parameter("compartmentId")))
                .filter(thing -> named.isEmpty() || named.contains(thing.id()))
                .toList();
        Map<Instant, String> slots = new LinkedHashMap<>();
        long width = resolution.equals("1h") ? 3_600 : SLOT;
        // A point is dated by the end of the interval that it sums up.
        for (Instant end = from; end.isBefore(until) && !end.isAfter(oci.now()); end = end.plusSeconds(width)) {
            if (resolution.equals("1h") || !end.plus(FINE_RANGE).isBefore(oci.now())) {
                slots.put(end.minusSeconds(width), end.toString().replace("Z", ".000Z"));
            }
        }
        if (emitters.size() > MOST_STREAMS || (long) emitters.size() * slots.size() > MOST_POINTS) {
            return Reply.ociError(400, "LimitExceeded", "The reply would be too large.");
        }
        ArrayNode streams = Request.JSON.createArrayNode();
        for (OciObject thing : emitters) {
            Workload running = gauge == null
                    ? workloadOf(thing)
                    : (metric, slot) -> {
                        double cpu = thing.workload().sample(metric, slot);
                        return gauge.noise() + (cpu < 5 ? 0 : cpu * gauge.perCpu());
                    };
            // Monitoring keeps what a resource emitted before it stopped.
            ArrayNode points = points(
                    thing.isEmitting() ? running : running.until(thing.ranUntil(), Workload.SILENT), name, slots);
            if (!points.isEmpty()) {
                ObjectNode stream = streams.addObject().put("name", name).set("aggregatedDatapoints", points);
                stream.putObject("dimensions").put("resourceId", thing.id());
            }
        }
        return new Reply(200, Map.of(), streams.toString());
    }

    /** A target's workload is that of its one busiest node, and OCI gives the share of all its nodes together. */
    private static Workload workloadOf(OciObject thing) {
        int nodes = thing.at("/computeTargetSystemData/currentInstanceCount").asInt(1);
        return (metric, slot) -> thing.workload().sample(metric, slot) / nodes;
    }

    private static ArrayNode points(Workload workload, String name, Map<Instant, String> slots) {
        ArrayNode points = Request.JSON.createArrayNode();
        double counter = LONG_RUNNING;
        for (Map.Entry<Instant, String> slot : slots.entrySet()) {
            boolean counts = name.startsWith("Networks");
            double value = name.equals("MemoryUtilization")
                    ? 100 - workload.sample(Workload.FREE_MEMORY, slot.getKey())
                    : workload.sample(counts ? name : "Percentage CPU", slot.getKey());
            // Only a busy deployment has requests, and one without any emits no point for them.
            if (!Double.isNaN(value) && (!name.equals("PredictRequestCount") || value >= 1)) {
                counter += value;
                points.addObject()
                        .put("timestamp", slot.getValue())
                        .put("value", counts ? Math.rint(counter) : Math.rint(value * 100) / 100);
            }
        }
        return points;
    }
}
