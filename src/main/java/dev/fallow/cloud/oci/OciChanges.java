package dev.fallow.cloud.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.hash.Hashing;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.ErrorText;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciHttp;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.StoredAs;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Step;
import dev.fallow.wire.Json;
import dev.fallow.wire.Urls;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sends steps to OCI, once each, and follows their work requests. */
final class OciChanges implements Changes {
    private static final Duration USUAL_WAIT = Duration.ofSeconds(3);
    private static final Set<Integer> MAY_PASS = Set.of(401, 409, 412);

    /** A work request, as it is stored between polls. */
    record Work(@StoredAs("service") String serviceName, String region, String id) {
        Service service() {
            return OciDrivers.types().stream()
                    .map(OciType::service)
                    .filter(service -> service.name().equals(serviceName))
                    .findFirst()
                    .orElseThrow();
        }

        String path() {
            return service().workRequests() + Urls.escaped(id);
        }
    }

    private final OciClient api;

    OciChanges(OciClient api) {
        this.api = api;
    }

    @Override
    public List<Step> plan(Intent intent, Cloud.Reading reading, Instant now) {
        return OciDrivers.SET
                .of(intent.subject().kind())
                .operations()
                .plan(intent, Json.read(reading.source(), PlanInput.class), now);
    }

    @Override
    public List<Step> recreate(Intent deleted) {
        return OciDrivers.SET.of(deleted.subject().kind()).operations().recreate(deleted);
    }

    @Override
    public Reply send(Kind kind, Step step) {
        OciCall call = callOf(kind, step);
        OciType type = OciDrivers.knownType(step.target());
        String region;
        String body;
        try {
            region = api.account().regionOf(step.target());
            body = call.body().apply(api, step).orElse(null);
        } catch (CloudFailure e) {
            return new Reply.Refused(e.reason(), true);
        }
        Map<String, String> headers = new HashMap<>();
        if (step.version() != null) {
            headers.put("if-match", step.version());
        }
        if (call.makesSomething()) {

            headers.put(
                    "opc-retry-token",
                    Hashing.sha256().hashString(step.target() + body, UTF_8).toString());
        }
        try {
            return reply(
                    api.call(
                            call.method(),
                            type.service(),
                            region,
                            call.path().apply(type, step.target()),
                            body,
                            headers,
                            api.account().transport().writeTimeout()),
                    type.service(),
                    region);
        } catch (CloudFailure e) {
            return new Reply.Lost(e.reason());
        }
    }

    private static OciCall callOf(Kind kind, Step step) {
        return OciDrivers.SET.of(kind).calls().stream()
                .filter(call -> call.name().equals(step.name()))
                .findFirst()
                .orElseThrow(() -> step.undeclaredBy(kind));
    }

    private Reply reply(OciHttp.Answer answer, Service service, String region) {
        if (answer.status() == 429) {
            return new Reply.Throttled(USUAL_WAIT);
        }
        if (answer.status() >= 500 || answer.status() == 408) {
            String complaint = api.complaint(answer, region);
            // OCI gives this refusal as an internal error, and throttles a caller that tries again at once.
            return Words.lower(complaint).contains("out of host capacity")
                    ? new Reply.Refused(complaint, true)
                    : new Reply.Lost(complaint);
        }
        if (answer.status() >= 300) {
            return new Reply.Refused(api.complaint(answer, region), MAY_PASS.contains(answer.status()));
        }
        return answer.header("opc-work-request-id")
                .<Reply>map(id -> new Reply.Running(Json.write(new Work(service.name(), region, id)), USUAL_WAIT))
                .orElseGet(Reply.Finished::new);
    }

    @Override
    public Reply poll(String operation) {
        Work work = Json.read(operation, Work.class);
        OciHttp.Answer answer = api.get(work.service(), work.region(), work.path());

        if (answer.status() == 403 || answer.status() == 404) {
            return new Reply.Unreadable(api.complaint(answer, work.region()));
        }
        JsonNode request = api.content(answer, work.region());
        return switch (request.path("status")
                .asText(request.path("lifecycleState").asText())) {
            case "ACCEPTED", "IN_PROGRESS", "WAITING", "CANCELING" -> new Reply.Running(operation, USUAL_WAIT);
            case "FAILED" -> new Reply.Refused(("The work request failed " + errors(work, request)).strip(), true);
            case "CANCELED" -> new Reply.Refused("The work request was cancelled", true);
            case "SUCCEEDED" -> new Reply.Finished();
            default -> new Reply.Unreadable("its status is not one that Fallow knows");
        };
    }

    private String errors(Work work, JsonNode request) {
        JsonNode errors = request.has("errorDetails")
                ? request.path("errorDetails")
                : api.get(work.service(), work.region(), work.path() + "/errors")
                        .body();
        return ErrorText.of((errors.has("items") ? errors.path("items") : errors).path(0));
    }

    @Override
    public Effect effect(Step step, Intent intent) {
        return callOf(intent.subject().kind(), step).readBack().apply(new OciReadBack(api, step, intent));
    }
}
