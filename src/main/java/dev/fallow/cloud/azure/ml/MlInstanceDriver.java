package dev.fallow.cloud.azure.ml;

import com.azure.core.http.HttpMethod;
import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.JsonDocument;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.AzureReadBack;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.compute.OwnSchedules;
import dev.fallow.cloud.azure.compute.VmSize;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.FreeSpaceNeed;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Protection;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.resource.Step;
import dev.fallow.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

public final class MlInstanceDriver implements AzureDriver {
    private static final String RECOVERY =
            "To recover, clear caches and old environments from a terminal, or move data to the workspace's"
                    + " storage, until 5 GB are free on / and 1 GB on /mnt. If it has filled, reboot it from inside, and do not stop or restart it first";
    private static final ArmCall SET_IDLE_SHUTDOWN = new ArmCall(
            "set-idle-shutdown", HttpMethod.POST, "/updateIdleShutdownSetting", "", AzureReadBack::adjusted);
    private static final ArmCall DELETE =
            new ArmCall("delete", HttpMethod.DELETE, "", "&underlyingResourceAction=Delete", AzureReadBack::gone);

    private static final String IDLE_SHUTDOWN = "idle shutdown";
    private static final int OS_DISK_GB = 120;

    @Override
    public Kind.Builder declare() {
        return MlResources.kind("azure.ml-instance", "compute instance")
                .traits(Kind.Trait.POWERED, Kind.Trait.HOSTS_AGENT, Kind.Trait.RUNS_JOBS, Kind.Trait.DATED)
                .facts(
                        Fact.integer("cores", "The quota that it holds, running or not"),
                        Fact.text("power", "`running`, `stopped`, `starting` or `stopping`"),
                        Fact.text("state", "Azure ML's own word, such as `JobRunning`"),
                        Fact.integer("idleShutdownMinutes", "Its own idle timer, or 0 when that is off"),
                        Fact.text("assignedUser", "The directory id of the person to whom it is assigned, or empty"),
                        Fact.integer("customApps", "Custom apps, each of which keeps that timer from firing"))
                .sizedBy("size", "cores")
                .needsFreeSpace(new FreeSpaceNeed("/", 5, RECOVERY), new FreeSpaceNeed("/mnt", 1, RECOVERY))
                .ownerFrom(
                        "its assigned user",
                        instance -> Optional.ofNullable(instance.facts().get("assignedUser"))
                                .map(Object::toString))
                .idleShutdownBlockedWhen(
                        instance -> instance.facts().get("customApps") instanceof Long apps && apps > 0);
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .stops(
                        List.of(type().may("stop/action"), type().may("start/action")),
                        ArmCall.STOP.alone(),
                        ArmCall.START.alone())
                .adjusts(
                        Action.SET_IDLE_SHUTDOWN,
                        List.of(type().may("updateIdleShutdownSetting/action")),
                        MlInstanceDriver::setIdleShutdown)
                .irreversibly(Action.DELETE, List.of(type().may("delete")), DELETE.alone());
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(ArmCall.STOP, ArmCall.START, SET_IDLE_SHUTDOWN, DELETE);
    }

    @Override
    public List<String> identity() {
        return MlResources.COMPUTE_IDENTITY;
    }

    @Override
    public List<String> savedFields() {
        return List.of(
                "/properties/computeType",
                "/properties/computeLocation",
                "/properties/properties/vmSize",
                "/properties/properties/subnet",
                "/properties/properties/idleTimeBeforeShutdown",
                "/properties/properties/schedules",
                "/properties/properties/enableNodePublicIp",
                "/properties/properties/personalComputeInstanceSettings");
    }

    @Override
    public ArmType type() {
        return MlResources.COMPUTE;
    }

    @Override
    public List<ArmType> referringTypes() {
        return List.of(MlResources.WORKSPACE, MlResources.COMPUTE);
    }

    /** The other workspaces of its hub, which may list it too. */
    @Override
    public boolean dependsOn(ArmId instance, ArmDocument workspace, AzureInventory inventory) {
        return !workspace.id().key().equals(instance.root()) && hubOf(workspace).equals(hub(instance, inventory));
    }

    /** A hub shares its instances with its projects, and each may list them. The hub's listing counts, or else the first. */
    @Override
    public boolean accepts(ArmDocument compute, AzureInventory inventory) {
        if (!MlResources.is(compute, "ComputeInstance")) {
            return false;
        }
        String hub = hub(compute.id(), inventory);
        return twins(compute, inventory)
                .min(Comparator.comparing(
                                (ArmDocument twin) -> !twin.id().root().equals(hub))
                        .thenComparing(twin -> twin.id().key()))
                .map(first -> first.id().equals(compute.id()))
                .orElse(true);
    }

    private static Stream<ArmDocument> twins(ArmDocument compute, AzureInventory inventory) {
        String hub = hub(compute.id(), inventory);
        return inventory.sharing(MlResources.COMPUTE, "/name", compute.name()).stream()
                .filter(twin -> hub(twin.id(), inventory).equals(hub)
                        && twin.time("/properties/createdOn")
                                .map(Instant::getEpochSecond)
                                .equals(compute.time("/properties/createdOn").map(Instant::getEpochSecond)));
    }

    /** Another workspace may list the same instance. A protection on that listing applies here too. */
    private static void applyProtectionOfTwins(ArmDocument instance, AzureInventory inventory, AzureDraft draft) {

        twins(instance, inventory)
                .filter(twin -> !twin.id().equals(instance.id()))
                .forEach(twin -> {
                    draft.sharedWith(twin.id());
                    Protection protection = inventory.protection(twin);
                    if (!List.of().equals(protection.locks())
                            || protection
                                    .effectiveTags()
                                    .map(tags -> tags.containsKey(Protection.KEEP_TAG))
                                    .orElse(true)) {
                        draft.caution(
                                Caution.Type.MANAGED,
                                "Workspace " + twin.id().rootName() + " shares it, and has a keep tag or a lock on it");
                    }
                });
    }

    private static String hub(ArmId compute, AzureInventory inventory) {
        return inventory.workspace(compute).map(MlInstanceDriver::hubOf).orElse(compute.root());
    }

    private static String hubOf(ArmDocument workspace) {
        return ArmId.parse(workspace.text("/properties/hubResourceId"))
                .orElse(workspace.id())
                .root();
    }

    @Override
    public PowerState power(ArmDocument instance) {
        return switch (Words.lower(MlResources.settings(instance).path("state").asText())) {
            case "running", "jobrunning", "unusable", "setupfailed", "usersetupfailed" -> PowerState.RUNNING;
            case "stopped" -> PowerState.STOPPED;
            case "starting", "restarting", "creating", "settingup", "usersettingup" -> PowerState.STARTING;
            case "stopping", "deleting" -> PowerState.STOPPING;
            default -> PowerState.UNKNOWN;
        };
    }

    @Override
    public void describe(ArmDocument instance, AzureInventory inventory, AzureDraft draft) {
        JsonNode settings = MlResources.settings(instance);
        VmSize size = MlResources.describe(instance, settings.path("vmSize").asText(""), inventory, draft);
        String state = settings.path("state").asText("");
        PowerState power = power(instance);
        draft.power(power);
        draft.factIfGiven("state", state);
        draft.fact(
                "assignedUser",
                settings.at("/personalComputeInstanceSettings/assignedUser/objectId")
                        .asText(""));
        size.cores().ifPresent(cores -> draft.fact("cores", cores));
        Times.parseSince(settings.at("/lastOperation/operationTime").asText("")).ifPresent(draft::changedAt);
        if (state.equalsIgnoreCase("JobRunning")) {
            draft.working("a job is running on it");
        }
        if (state.equalsIgnoreCase("Unusable")) {
            draft.caution(
                    Caution.Type.FUTILE,
                    "Azure reports it unusable, and a stop could lock its owner out of unsaved work",
                    Action.STOP);
        }
        if (power != PowerState.STOPPED) {
            draft.caution(Caution.Type.FUTILE, "It is not stopped", Action.DELETE);
        }
        draft.caution(Caution.Type.UNMEASURED, "From outside, nobody can see whether a compute instance is at work");
        draft.caution(Caution.Type.LOSS, "What is in its kernels' memory or on /mnt", Action.STOP);
        draft.caution(
                Caution.Type.LOSS,
                "Its OS disk, with all that is installed or saved outside the workspace's file share",
                Action.DELETE);
        draft.caution(Caution.Type.NEEDS_APPROVAL, "A compute instance cannot be brought back", Action.DELETE);
        applyProtectionOfTwins(instance, inventory, draft);
        idleShutdown(settings, draft);
        charges(instance, inventory, size, draft);
    }

    private static void idleShutdown(JsonNode settings, AzureDraft draft) {
        JsonNode given = settings.path("idleTimeBeforeShutdown");
        Optional<Duration> time = JsonDocument.isSet(given) ? MlResources.duration(given) : Optional.of(Duration.ZERO);
        int apps = settings.path("customServices").size();
        draft.fact("customApps", apps);
        time.ifPresent(after -> {
            draft.fact("idleShutdownMinutes", after.toMinutes());
            draft.setting(new Setting(IDLE_SHUTDOWN, Setting.Role.IDLE_SHUTDOWN, after.toSeconds()));
            if (!after.isZero()) {
                draft.caution(
                        Caution.Type.NOTE,
                        "Its own idle shutdown is set to " + Times.spell(after)
                                + (apps > 0 ? ", and cannot fire while a custom app runs" : ""),
                        Action.REPORT);
            }
        });
        draft.caution(
                Caution.Type.LOSS,
                "Work that Azure's timer cannot see, when it stops the instance: SSH sessions, VS Code over SSH, and"
                        + " background processes with no open kernel or terminal",
                Action.SET_IDLE_SHUTDOWN);
    }

    private void charges(ArmDocument instance, AzureInventory inventory, VmSize size, AzureDraft draft) {
        String region = MlResources.region(instance, inventory);
        boolean stopped = power(instance) == PowerState.STOPPED;
        int addresses =
                MlResources.settings(instance).path("enableNodePublicIp").asBoolean(true) ? 1 : 0;
        draft.charges(
                new Charge(Meters.vm(region, size.name(), false, ""), stopped ? 0 : 1),
                new Charge(Meters.disk(region, "Premium_LRS", OS_DISK_GB, "").orElseThrow(), 1).evenWhenStopped(),
                new Charge(Meters.address(region, "Standard", true), addresses).evenWhenStopped(),
                new Charge(Meters.ML_BALANCER, addresses).evenWhenStopped());
        if (stopped) {
            draft.note((addresses > 0 ? "Its disk, address and balancer still bill" : "Its disk still bills")
                    + size.cores()
                            .map(cores -> ", and it holds " + Words.count(cores, "core") + " of quota")
                            .orElse(""));
        }
    }

    private static List<Step> setIdleShutdown(Intent intent, ArmDocument instance, Instant now) {
        long minutes = intent.verdict().plan().target(IDLE_SHUTDOWN, 0) / 60;
        return List.of(SET_IDLE_SHUTDOWN.on(
                intent.subject().id(),
                Json.object().put("idleTimeBeforeShutdown", minutes == 0 ? null : "PT" + minutes + "M")));
    }

    @Override
    public Cloud.Aftermath aftermath(Intent intent, ArmDocument saved, ArmClient rest, Instant now) {
        return intent.action() == Action.STOP
                ? Cloud.Aftermath.stoppedAnywayAt(OwnSchedules.ofInstance(saved, now))
                : Cloud.Aftermath.NONE;
    }
}
