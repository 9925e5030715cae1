package dev.fallow;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.fallow.cloud.Changes;
import dev.fallow.cloud.Driver;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.fallow");
    private static final Path ROOT = Path.of("src/main/java/dev/fallow");
    private static final String CORE = "model wire policy rules cloud cloud.export store audit engine";

    private static final String CLOUDS = "cloud.azure cloud.oci";
    private static final String SERVICES =
            "finance pipeline requests notify agent scan backtest plan health prometheus web";

    /** A name includes its subpackages, except that "cloud" means only the ports. */
    @ParameterizedTest
    @CsvSource({
        "model, ''",
        "wire, model",
        "policy, model",
        "rules, model policy",
        "cloud, model wire",
        "cloud.export, model wire cloud",
        "cloud.azure, model wire cloud cloud.export",
        "cloud.oci, model wire cloud cloud.export",
        "store, model wire",
        "audit, model wire store",
        "engine, " + CORE,
        "finance, " + CORE,
        "pipeline.ingest, finance " + CORE,
        "pipeline.evaluate, " + CORE,
        "pipeline.actuate, finance.pricing " + CORE,
        "pipeline.wake, " + CORE,
        "pipeline.outbox, model wire store",
        "requests, " + CORE,
        "notify, requests " + CORE,
        "agent, requests " + CORE,
        "scan, prometheus finance.pricing " + CORE,
        "backtest, scan prometheus finance.pricing " + CORE,
        "plan, scan requests " + CORE,
        "health, " + CORE,
        "prometheus, " + CORE,
        "web, plan health finance backtest requests " + CORE,
        "config, finance.budgets pipeline.ingest notify prometheus web " + CLOUDS + " " + CORE,
        "daemon, config " + SERVICES + " " + CLOUDS + " " + CORE,
        "doctor, daemon config notify health prometheus " + CORE,
        "demo.sandbox, ''",
        "demo, daemon agent requests scan web " + CORE,
        "cli, demo doctor daemon config " + SERVICES + " " + CORE
    })
    void aPackageUsesOnlyThoseBelowIt(String name, String allowed) {
        List<String> permitted = Splitter.on(' ').splitToList(name + " error " + allowed);
        List<String> used = SOURCE.stream()
                .filter(type -> isWithin(name, type.getPackageName()))
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .map(dependency ->
                        dependency.getTargetClass().getBaseComponentType().getPackageName())
                .filter(target -> target.startsWith("dev.fallow."))
                .distinct()
                .toList();

        assertThat(used).isNotEmpty();
        assertThat(used)
                .filteredOn(target -> permitted.stream().noneMatch(one -> isWithin(one, target)))
                .isEmpty();
    }

    @Test
    void noTopLevelPackagesFormACycle() {
        slices().matching("dev.fallow.(*)..").should().beFreeOfCycles().check(SOURCE);
    }

    private static boolean isWithin(String name, String packageName) {
        return packageName.equals("dev.fallow." + name)
                || (!name.equals("cloud") && packageName.startsWith("dev.fallow." + name + "."));
    }

    @Test
    void theRulesNameNoCloud() throws IOException {
        assertThat(sources(ROOT.resolve("rules")))
                .isNotEmpty()
                .allSatisfy(file -> assertThat(file).content().doesNotContainPattern("(?i)azure|oracle|\\boci"));
    }

    @Test
    void noCodeOutsideADriverNamesAKind() throws IOException {
        String literals = Kinds.all().stream()
                .map(kind -> Pattern.quote('"' + kind.toString() + '"'))
                .collect(Collectors.joining("|"));
        assertThat(sources(ROOT))
                .filteredOn(file -> !file.toString().endsWith("Driver.java"))
                .hasSizeGreaterThan(300)
                .allSatisfy(file -> assertThat(file).content().doesNotContainPattern(literals));

        noClasses()
                .that()
                .resideOutsideOfPackage("dev.fallow.cloud.*.[compute|network|storage|ml|data|apps]")
                .and()
                .doNotImplement(Kinds.Provider.class)
                .should()
                .dependOnClassesThat()
                .implement(Driver.class)
                .check(SOURCE);
    }

    @Test
    void everyPackageSaysItsJob() throws IOException {
        assertThat(sources(ROOT).stream().map(Path::getParent).distinct())
                .allSatisfy(folder ->
                        assertThat(folder.resolve("package-info.java")).exists());
    }

    @Test
    void onlyTheActuatorChangesACloud() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.fallow.pipeline.actuate")
                .should()
                .callMethod(Changes.class, "send", Kind.class, Step.class)
                .check(SOURCE);
        classes().that().implement(Changes.class).should().bePackagePrivate().check(SOURCE);
    }

    @Test
    void onlyTheCommandLineKnowsTheDemo() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.fallow.cli..", "dev.fallow.demo..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.fallow.demo..")
                .check(SOURCE);
    }

    @Test
    void theRulesHaveNoClockFileOrFramework() {
        classes()
                .that()
                .resideInAnyPackage("dev.fallow.rules..", "dev.fallow.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "",
                        "dev.fallow..",
                        "java.lang..",
                        "java.util..",
                        "java.time..",
                        "java.math",
                        "org.jspecify..",
                        "com.google.common.math",
                        "com.google.common.collect",
                        "com.google.common.primitives",
                        "com.google.errorprone..")
                .check(SOURCE);
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.fallow.cli..",
                        "dev.fallow.demo",
                        "dev.fallow.daemon..",
                        "dev.fallow.doctor",
                        "dev.fallow.config")
                .should()
                .callMethod(Instant.class, "now")
                .check(SOURCE);
    }

    @Test
    void onlyTheEntryPointsKnowQuarkusOrKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.fallow.cli..", "dev.fallow.daemon..", "dev.fallow.web..", "dev.fallow.config")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.smallrye..", "jakarta..", "org.apache.kafka..")
                .check(SOURCE);
    }

    private static List<Path> sources(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
