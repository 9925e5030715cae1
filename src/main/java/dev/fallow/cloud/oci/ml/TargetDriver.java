package dev.fallow.cloud.oci.ml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.oci.OciCall;
import dev.fallow.cloud.oci.OciDraft;
import dev.fallow.cloud.oci.OciDriver;
import dev.fallow.cloud.oci.OciInventory;
import dev.fallow.cloud.oci.PlanInput;
import dev.fallow.cloud.oci.client.Grant;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.compute.Shape;
import dev.fallow.cloud.oci.metrics.OciMetric;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.resource.Step;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A compute target cannot be stopped. Its minimum is lowered, or it is deleted once it is empty. */
public final class TargetDriver implements OciDriver {
    private static final List<String> LIVE_RUNS = List.of("ACCEPTED", "IN_PROGRESS", "CANCELING", "NEEDS_ATTENTION");
    private static final OciType TYPE = DataScience.type("computeTargets", "\\w*computetarget")
            .with(OciType.Quirk.SUMMARISED)
            .inSomeRegionsBeside(DeploymentDriver.TYPE);
    private static final OciType JOB =
            DataScience.type("jobs", "datasciencejob").with(OciType.Quirk.SUMMARISED);
    private static final OciType JOB_RUN = DataScience.type("jobRuns", "datasciencejobrun")
            .with(OciType.Quirk.SUMMARISED)
            .listedWith(
                    LIVE_RUNS.stream().map(state -> "&lifecycleState=" + state).toList());
    private static final List<Grant> MANAGE = List.of(Grant.manage("data-science-compute-targets"));

    private static final String DETAILS = "/computeConfigurationDetails";
    private static final String NODES = "/computeTargetSystemData/currentInstanceCount";
    private static final String REFERENCE = "computeTargetId";

    @Override
    public Kind.Builder declare() {
        return Kind.named("oci.compute-target", "compute target")
                .traits(Kind.Trait.ATTACHABLE, Kind.Trait.KEEPS_A_NODE)
                .traits(Kind.Trait.CORES_UNKNOWN)
                .facts(
                        STATE,
                        Shape.NAME_FACT,
                        Shape.GPU_FACT,
                        Fact.integer("nodes", "The nodes that it has"),
                        Fact.integer("minNodes", "Its fixed size, or its autoscaling minimum"),
                        Fact.flag("autoscaled", "Whether it scales by itself"),
                        Fact.integer("deployments", "The model deployments on it, active or not"),
                        Fact.integer("jobs", "The jobs that name it"))
                .sizedBy("shape");
    }

    @Override
    public List<OciMetric> metrics() {
        return List.of(new OciMetric(
                Metric.CPU,
                OciMetric.Aggregation.MAX,
                "oci_datascience_compute_target",
                "ComputeTargetCPUUtilization"));
    }

    @Override
    public Operations<PlanInput, Grant> operations() {
        return new Operations<PlanInput, Grant>()
                .adjusts(Action.SCALE, MANAGE, TargetDriver::scale)
                .deletes(MANAGE, OciCall.DELETE.alone(), TargetDriver::recreate);
    }

    @Override
    public List<OciCall> calls() {
        return List.of(DataScience.UPDATE_SCALING, OciCall.DELETE, OciCall.CREATE);
    }

    @Override
    public List<String> savedFields() {
        return List.of("/description", "/metadata", "/computeConfigurationDetails");
    }

    @Override
    public List<OciType> types() {
        return List.of(TYPE);
    }

    @Override
    public List<OciType> referringTypes() {
        return List.of(DeploymentDriver.TYPE, JOB, JOB_RUN);
    }

    @Override
    public void describe(OciDocument target, OciInventory inventory, OciDraft draft) {
        JsonNode machine = target.at(DETAILS + "/instanceConfiguration");
        Shape shape = Shape.of(machine.path("instanceShape").asText(""), machine.path("instanceShapeDetails"));
        ScalingPolicy scaling = scaling(target);
        draft.shape(shape);
        draft.caution(Caution.Type.NEEDS_APPROVAL, "A compute target is deleted only with approval", Action.DELETE);
        draft.caution(Caution.Type.LOSS, "Its OCID, since an undo makes a new target", Action.DELETE);
        if (!scaling.isReadable() || !target.at(NODES).isIntegralNumber()) {
            draft.useUnknown("OCI did not give its node count and all its scaling policy");
            return;
        }
        long nodes = target.at(NODES).asLong();
        draft.fact("nodes", nodes);
        draft.fact("minNodes", scaling.floor());
        draft.fact("autoscaled", scaling.isAutoscaled());
        shape.charges((double) nodes).ifPresent(draft::charges);
        // Until its workloads are known, the minimum can be restored but not lowered.
        draft.nodes(nodes);
        scaling.settings(scaling.floor()).forEach(draft::setting);
        long least = hosted(target, shape, inventory, draft).orElse(scaling.floor());
        scaling.settings(Math.max(1, least)).forEach(draft::setting);
    }

    /** @return the nodes that its workloads need; empty where none can be spared */
    private static Optional<Long> hosted(OciDocument target, Shape shape, OciInventory inventory, OciDraft draft) {
        List<OciDocument> deployments = inventory.naming(DeploymentDriver.TYPE, REFERENCE, target);
        List<OciDocument> jobs = inventory.naming(JOB, REFERENCE, target);
        List<OciDocument> runs = Stream.concat(
                        inventory.naming(JOB_RUN, REFERENCE, target).stream(),
                        jobs.stream().flatMap(job -> inventory.naming(JOB_RUN, "jobId", job).stream()))
                .filter(run -> LIVE_RUNS.contains(run.state()))
                .toList();
        draft.fact("deployments", deployments.size());
        draft.fact("jobs", jobs.size());
        draft.usedBy(
                Stream.of(deployments, runs, jobs).flatMap(List::stream).map(OciDocument::name),
                "It hosts no deployment or job");
        if (!runs.isEmpty()) {
            draft.working("job run " + runs.get(0).name() + " is on it");
            return Optional.empty();
        }
        if (!scaling(target).isAutoscaled() && deployments.stream().anyMatch(DeploymentDriver::mayComeBack)) {
            draft.caution(
                    Caution.Type.ONLY_IF_RESTORED,
                    "A deployment on it is inactive or at zero, and a fixed size would leave it no room to come back",
                    Action.SCALE);
        }
        Optional<Long> needed = NodePacking.nodesNeeded(shape, deployments);
        if (shape.hasGpu() && !needed.equals(Optional.of(0L))) {
            draft.gpuIsUnmeasured();
        }
        if (needed.isEmpty()) {
            draft.caution(
                    Caution.Type.FUTILE, "How many nodes its deployments need cannot be worked out", Action.SCALE);
            // Let the caution hold it, with a reason. A minimum that could not be lowered would give no finding at all.
            return Optional.of(1L);
        }
        if (needed.get() > 0) {
            draft.caution(
                    Caution.Type.NOTE,
                    "Its deployments need " + Words.count(needed.get(), "node") + ", with a spare for patching",
                    Action.SCALE);
        }
        return needed;
    }

    private static ScalingPolicy scaling(OciDocument target) {
        return new ScalingPolicy(target.at(DETAILS + "/scalingPolicy"));
    }

    private static List<Step> scale(Intent intent, PlanInput source, Instant now) {

        OciDocument target = source.document();
        ObjectNode body = Json.object();
        body.withObject(DETAILS)
                .put("computeType", target.text(DETAILS + "/computeType"))
                .set(
                        "scalingPolicy",
                        scaling(target)
                                .adjusted(
                                        intent.verdict().plan(),
                                        target.at(NODES).asLong()));
        return List.of(DataScience.UPDATE_SCALING.on(target, body));
    }

    private static Step recreate(ObjectNode saved, Intent deleted) {
        return OciCall.CREATE.on(
                deleted.subject().id(),
                saved.retain(
                        "compartmentId",
                        "displayName",
                        "description",
                        "metadata",
                        "computeConfigurationDetails",
                        "freeformTags",
                        "definedTags"),
                null);
    }

    /** A target's CPU is a share of all its nodes together, and all of that load could be on one of them. */
    @Override
    public double corrected(Resource target, double share) {
        return Math.min(100, share * Math.max(1, target.capacity().nodes()));
    }
}
