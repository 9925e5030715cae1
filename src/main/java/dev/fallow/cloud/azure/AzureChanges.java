package dev.fallow.cloud.azure;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Changes.Effect;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.ErrorText;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.client.RetryAfter;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Step;
import dev.fallow.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sends steps to Resource Manager and follows its long operations. */
final class AzureChanges implements Changes {
    private static final Duration USUAL_WAIT = Duration.ofSeconds(2);
    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);

    /** A lock or a missing permission does not go away by trying again. */
    private static final Set<String> FINAL_CODES =
            Set.of("ScopeLocked", "DenyAssignmentAuthorizationFailed", "RequestDisallowedByPolicy");

    private final ArmClient reads;
    private final ArmClient writes;

    AzureChanges(ArmClient reads, ArmClient writes) {
        this.reads = reads;
        this.writes = writes;
    }

    @Override
    public List<Step> plan(Intent intent, Cloud.Reading reading, Instant now) {
        return AzureDrivers.SET
                .of(intent.subject().kind())
                .operations()
                .plan(intent, ArmDocument.of(Json.read(reading.source(), JsonNode.class)), now);
    }

    @Override
    public List<Step> recreate(Intent deleted) {
        return AzureDrivers.SET.of(deleted.subject().kind()).operations().recreate(deleted);
    }

    @Override
    public Reply send(Kind kind, Step step) {
        ArmCall call = callOf(kind, step);
        Map<String, String> precondition = call.equals(ArmCall.CREATE)
                ? Map.of("If-None-Match", "*")
                : step.version() == null ? Map.of() : Map.of("If-Match", step.version());
        ArmClient.Answer answer;
        try {
            answer = ArmClient.atFirstKnown(
                    typeOf(step).versions(),
                    version -> writes.call(
                            call.method(),
                            writes.url(step.target() + call.suffix(), version) + call.query(),
                            step.body(),
                            precondition));
        } catch (CloudFailure e) {
            return new Reply.Lost(e.reason());
        }
        if (answer.status() == 429) {
            return new Reply.Throttled(retryAfter(answer));
        }
        if (answer.status() >= 500 || answer.status() == 408) {
            return new Reply.Lost(answer.complaint());
        }
        if (answer.status() >= 300) {
            return new Reply.Refused(
                    answer.complaint(),
                    Set.of(401, 409, 412).contains(answer.status()) && !FINAL_CODES.contains(answer.code()));
        }
        return answer.header("Azure-AsyncOperation")
                .or(() -> answer.header("Location"))
                .filter(reads::owns)
                .<Reply>map(operation -> new Reply.Running(operation, retryAfter(answer)))
                .orElseGet(Reply.Finished::new);
    }

    @Override
    public Reply poll(String operation) {
        if (!reads.owns(operation)) {
            return new Reply.Unreadable("its operation is at another endpoint");
        }
        ArmClient.Answer answer = reads.get(operation);
        if (answer.status() == 429 || answer.status() >= 500) {
            throw new CloudFailure(answer.complaint());
        }

        if (answer.status() >= 400) {
            return Set.of(401, 403, 404).contains(answer.status())
                    ? new Reply.Unreadable(answer.complaint())
                    : new Reply.Refused(answer.complaint(), true);
        }
        String status =
                Words.lower(answer.body().path("status").asText(answer.status() == 202 ? "InProgress" : "Succeeded"));
        return switch (status) {
            case "succeeded" -> new Reply.Finished();
            case "failed", "canceled" ->
                new Reply.Refused(
                        ("The operation " + (status.equals("failed") ? "failed " : "was cancelled ")
                                        + ErrorText.of(answer.body().path("error")))
                                .strip(),
                        !FINAL_CODES.contains(answer.code()));
            default -> new Reply.Running(operation, retryAfter(answer));
        };
    }

    @Override
    public Effect effect(Step step, Intent intent) {
        Kind kind = intent.subject().kind();
        return callOf(kind, step).readBack().apply(new AzureReadBack(reads, AzureDrivers.SET.of(kind), step, intent));
    }

    private static ArmCall callOf(Kind kind, Step step) {
        return AzureDrivers.SET.of(kind).calls().stream()
                .filter(call -> call.name().equals(step.name()))
                .findFirst()
                .orElseThrow(() -> step.undeclaredBy(kind));
    }

    private static ArmType typeOf(Step step) {
        return AzureDrivers.typeOf(ArmId.of(step.target())).orElseThrow();
    }

    private static Duration retryAfter(ArmClient.Answer answer) {
        return RetryAfter.in(answer.headers())
                .map(wait -> Collections.max(List.of(wait, SHORTEST_WAIT)))
                .orElse(USUAL_WAIT);
    }
}
