package dev.fallow;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.google.common.collect.ImmutableMap;
import dev.fallow.cloud.Rights;
import dev.fallow.cloud.azure.AzureRights;
import dev.fallow.cloud.oci.OciRights;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The roles and the page of kinds are generated from the drivers. {@code -Dregenerate} rewrites them. */
class GeneratedFilesTest {
    @Test
    void azureRoles() throws IOException {
        keepInStep(
                "deploy/azure/observer-role.json",
                role("Observer", "Lets Fallow read resources, metrics and bills.", AzureRights.observer()));
        keepInStep(
                "deploy/azure/enforcer-role.json",
                role(
                        "Enforcer",
                        "Lets Fallow read, and also stop, start, scale, delete and recreate.",
                        AzureRights.enforcer()));
        assertThat(AzureRights.observer())
                .allMatch(action -> action.matches(".*/read|Microsoft.CostManagement/query/action"));
    }

    @Test
    void ociStatements() throws IOException {
        for (Map.Entry<String, String> form :
                Map.of("", "dynamic-group fallow", "-user", "group fallow").entrySet()) {
            keepInStep(
                    "deploy/oci/observer" + form.getKey() + "-policy.json", json(OciRights.observer(form.getValue())));
            keepInStep(
                    "deploy/oci/enforcer" + form.getKey() + "-policy.json", json(OciRights.enforcer(form.getValue())));
            for (Map.Entry<String, List<String>> policy :
                    OciRights.optIn(form.getValue()).entrySet()) {
                keepInStep("deploy/oci/" + policy.getKey() + form.getKey() + "-policy.json", json(policy.getValue()));
            }
        }

        assertThat(OciRights.observer("group fallow"))
                .allMatch(statement -> statement.matches(".* to (read|inspect) .*"));
    }

    @Test
    void onlyTheOptInStatementsCanTerminateAnInstance() {
        assertThat(OciRights.enforcer("group fallow"))
                .filteredOn(statement -> statement.matches(".* to manage (instance|all-resources).*"))
                .isNotEmpty()
                .allSatisfy(
                        statement -> assertThat(statement).contains(" where ").doesNotContain("_DELETE"));
        assertThat(OciRights.optIn("group fallow").get("node-pools"))
                .contains("Allow group fallow to manage instance-family in compartment COMPARTMENT");
    }

    @ParameterizedTest
    @MethodSource("dev.fallow.model.resource.Kinds#all")
    void everyActionDeclaresItsPermissions(Kind kind) {
        assertThat(rights(kind).actions())
                .containsOnlyKeys(kind.actions().stream()
                        .filter(action -> action != Action.REPORT)
                        .toList());
    }

    @Test
    void thePageOfKinds() throws IOException {
        keepInStep(
                "docs/kinds.md",
                """
                # Kinds

                This page is generated from the drivers by `mvn test -Dtest=GeneratedFilesTest -Dregenerate`, as are the roles in
                `deploy/azure` and `deploy/oci`. [Azure](azure.md), [Oracle Cloud](oci.md) and [the page on services](services.md) say what counts as waste for each kind.
                Any kind can `report`. An action's permissions include what it takes to undo it.

                ## Facts

                An `expr` reads a fact as `resource.NAME`, and `fallow explain` shows the values. Every kind has these:

                """
                        + facts(Fact.COMMON)
                        + "\n## Permissions for every kind\n\n- Azure: " + code(AzureRights.common()) + "\n- OCI: "
                        + code(OciRights.common()) + "\n"
                        + Kinds.all().stream().map(GeneratedFilesTest::section).collect(Collectors.joining()));
    }

    private static String section(Kind kind) {
        Rights rights = rights(kind);
        return "\n## " + kind + "\n\n- Signals: the " + kind.noun() + "'s facts"
                + (kind.metrics().isEmpty() ? "" : "; the metrics " + code(kind.metrics()))
                + (kind.is(Kind.Trait.HOSTS_AGENT) ? "; the [agent's](agent.md) reports" : "")
                + "\n- To observe: " + code(rights.reads()) + "\n"
                + new TreeMap<>(rights.actions())
                        .entrySet().stream()
                                .map(action -> "- To `" + action.getKey() + "`: " + code(action.getValue()) + "\n")
                                .collect(Collectors.joining())
                + "\n" + facts(kind.facts());
    }

    private static String facts(List<Fact> facts) {
        return facts.stream()
                .map(fact -> "| `" + fact.name() + "` | " + fact.type() + " | " + fact.meaning() + " |\n")
                .collect(Collectors.joining("", "| Fact | Type | Means |\n|---|---|---|\n", ""));
    }

    private static String code(List<?> words) {
        return words.stream().map(word -> "`" + word + "`").collect(Collectors.joining(", "));
    }

    private static Rights rights(Kind kind) {
        return kind.toString().startsWith("oci.") ? OciRights.of(kind) : AzureRights.of(kind);
    }

    private static String role(String name, String description, List<String> actions) throws IOException {
        return json(ImmutableMap.of(
                "Name",
                "Fallow " + name,
                "IsCustom",
                true,
                "Description",
                description,
                "Actions",
                actions,
                "AssignableScopes",
                List.of("/subscriptions/00000000-0000-0000-0000-000000000001")));
    }

    private static String json(Object value) throws IOException {
        var layout = new DefaultPrettyPrinter().withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
        return Json.MAPPER.writer(layout).writeValueAsString(value).replace("\" : ", "\": ") + "\n";
    }

    private static void keepInStep(String file, String text) throws IOException {
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(Path.of(file), text);
        }
        assertThat(Path.of(file))
                .as("Run mvn test -Dtest=GeneratedFilesTest -Dregenerate")
                .hasContent(text);
    }
}
