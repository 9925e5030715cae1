package dev.fallow.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.audit.AuditJson;
import dev.fallow.audit.AuditLog;
import dev.fallow.backtest.ActivityChart;
import dev.fallow.backtest.Backtest;
import dev.fallow.health.HealthReport;
import dev.fallow.model.money.Money;
import dev.fallow.plan.Plan;
import dev.fallow.requests.ActiveSnooze;
import dev.fallow.requests.OpenFinding;
import dev.fallow.web.views.AuditQuery;
import dev.fallow.web.views.AuditSearch;
import dev.fallow.web.views.HistoryLine;
import dev.fallow.web.views.Parameters;
import dev.fallow.web.views.SnoozesQuery;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SecuritySchemeType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.security.SecurityRequirement;
import org.eclipse.microprofile.openapi.annotations.security.SecurityScheme;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

@SecurityScheme(securitySchemeName = "token", type = SecuritySchemeType.HTTP, scheme = "bearer")
@SecurityRequirement(name = "token")
@Path("/api/v1")
@Produces(MediaType.APPLICATION_JSON)
public class RestApi {
    public record FindingsPage(List<OpenFinding> items, long total, int page, int size, List<Money> monthlySaving) {}

    public record AuditPage(
            List<JsonNode> items,
            @Nullable Long total,
            int page,
            int size,
            @Nullable Long before) {}

    /** @param sample always false, since a backtest covers every resource */
    public record Trial(Backtest.Summary summary, boolean sample) {}

    public record PoliciesPage(List<ConsoleQueries.PolicyRow> items, long total, int page, int size) {}

    public record Answer(List<String> results) {}

    private final ConsoleRequest visit;

    public RestApi(ConsoleRequest visit) {
        this.visit = visit;
    }

    @GET
    @Path("overview")
    @Operation(summary = "Waste, savings, budgets, the next 24 hours and each account's freshness")
    public Overview overview() {
        return visit.views().overview(visit.plans().get(), visit.saved());
    }

    @GET
    @Path("plan")
    @Operation(summary = "What Fallow will do to each resource in the next 24 hours, as 'fallow plan' gives it")
    public Plan plan() {
        return visit.plans().get();
    }

    @GET
    @Path("status")
    @Operation(summary = "Whether the daemon is alive, each account can be read, and anything is late")
    public HealthReport status() {
        return visit.views().health();
    }

    @GET
    @Path("findings")
    @Operation(summary = "Open findings, dearest first unless sort is name or soonest")
    public FindingsPage findings(@BeanParam FindingsQuery query) {
        ConsoleQueries.Findings found = visit.views().findings(query);
        return new FindingsPage(
                found.page().items(),
                found.page().total(),
                found.page().number(),
                found.page().size(),
                found.saving());
    }

    @GET
    @Path("findings.csv")
    @Produces("text/csv;charset=UTF-8")
    @Operation(summary = "Every finding that matches, as CSV")
    public Response findingsAsCsv(@BeanParam FindingsQuery query) {
        Stream<OpenFinding> findings = visit.views().everyFinding(query);
        return Response.ok((StreamingOutput) out -> OpenFinding.csv(new OutputStreamWriter(out, UTF_8), findings))
                .header("Content-Disposition", "attachment; filename=findings.csv")
                .build();
    }

    @GET
    @Path("resources")
    @Operation(summary = "The resources whose names hold a text")
    public Page<ConsoleQueries.Named> resources(
            @RestQuery @DefaultValue("") String q,
            @RestQuery @DefaultValue("") String page,
            @RestQuery @DefaultValue("") String size) {
        return visit.views().resources(q, page, size);
    }

    @GET
    @Path("history")
    @Operation(summary = "All that has happened to a resource, newest first, with repeats folded")
    public Page<HistoryLine> history(
            @RestQuery @DefaultValue("") String id,
            @RestQuery @DefaultValue("") String page,
            @RestQuery @DefaultValue("") String size) {
        return visit.views().history(id, page, size);
    }

    @GET
    @Path("snoozes")
    @Operation(summary = "The snoozes in force. To end one, send its id to unsnooze.")
    public Page<ActiveSnooze> snoozes(@BeanParam SnoozesQuery query) {
        return visit.views().snoozes(query);
    }

    @GET
    @Path("resource")
    @Operation(summary = "A resource's facts, each policy's verdict with its evidence, and its history")
    public ConsoleQueries.Detail resource(@RestQuery @DefaultValue("") String id) {
        return visit.views().resource(id);
    }

    @GET
    @Path("activity")
    @Operation(summary = "A resource's last two weeks: metrics, idle stretches, schedules and actions")
    public ActivityChart activity(@RestQuery @DefaultValue("") String id) {
        return visit.views().activity(id);
    }

    @GET
    @Path("policies")
    @Operation(summary = "Each policy's mode, matches, savings and regretted stops")
    @APIResponse(
            responseCode = "200",
            description = "One page if 'page' or 'size' is given, and otherwise an array of them all",
            content = @Content(schema = @Schema(oneOf = {PoliciesPage.class, ConsoleQueries.PolicyRow[].class})))
    public Response policies(@RestQuery @DefaultValue("") String page, @RestQuery @DefaultValue("") String size) {
        List<ConsoleQueries.PolicyRow> all = visit.views().policies();
        if (page.isEmpty() && size.isEmpty()) {
            return Response.ok(all).build();
        }
        Page<ConsoleQueries.PolicyRow> part = Page.of(all, page, size);
        return Response.ok(new PoliciesPage(part.items(), part.total(), part.number(), part.size()))
                .build();
    }

    @GET
    @Path("backtest")
    @Operation(summary = "What one policy would have done to the stored history")
    public Trial backtest(@RestQuery @DefaultValue("") String policy) {
        return new Trial(
                visit.backtests()
                        .fresh(Parameters.text("policy", policy))
                        .await()
                        .summary(),
                false);
    }

    @GET
    @Path("audit")
    @Operation(summary = "Audit entries, newest first. Give the reply's 'before' to get the next page.")
    public AuditPage audit(@BeanParam AuditQuery query) {
        AuditSearch found = visit.views().audit(query);
        return new AuditPage(
                found.items().stream()
                        .<JsonNode>map(entry -> AuditJson.of(entry.row()))
                        .toList(),
                found.total(),
                found.page(),
                found.size(),
                found.before());
    }

    @GET
    @Path("audit/chain")
    @Operation(summary = "Verifies the audit log")
    public AuditLog.Verification chain() {
        return visit.chain();
    }

    @POST
    @Path("requests/{verb}")
    @Consumes(MediaType.APPLICATION_JSON)
    @Operation(summary = "Asks to snooze, unsnooze, approve, undo, pause or resume")
    public Answer ask(@RestPath String verb, ConsoleCommands.@Nullable Command command) {
        return new Answer(visit.commands()
                .ask(verb, requireNonNullElse(command, new ConsoleCommands.Command(null, null, null, null, null))));
    }
}
