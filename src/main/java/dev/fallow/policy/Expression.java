package dev.fallow.policy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.fallow.model.Truth;
import dev.fallow.model.Words;
import dev.fallow.model.money.Exchange;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Location;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.parse.yaml.Suggestions;
import dev.fallow.policy.parse.yaml.TypedValue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A CEL expression over a resource's facts. Each fact is its own typed variable, so a misspelt one fails to compile,
 * and one that is not known makes the result unknown rather than false.
 */
public final class Expression {
    private static final String PREFIX = "resource.";
    private static final CelOptions OPTIONS = CelOptions.current()
            .enableHeterogeneousNumericComparisons(true)
            .maxExpressionCodePointSize(2_000)
            .comprehensionMaxIterations(10_000)
            .build();

    // Built lazily, because {@code policy check} needs no runtime, and building one would be much of its time.
    private static final Supplier<CelRuntime> RUNTIME = Suppliers.memoize(() ->
            CelRuntimeFactory.standardCelRuntimeBuilder().setOptions(OPTIONS).build());

    private final String source;
    private final Map<Kind, CelAbstractSyntaxTree> checked;
    private final Map<Kind, CelRuntime.Program> programs = new ConcurrentHashMap<>();

    private Expression(String source, Map<Kind, CelAbstractSyntaxTree> checked) {
        this.source = source;
        this.checked = checked;
    }

    public static Expression compile(TypedValue source, Set<Kind> kinds) {
        Map<Kind, CelAbstractSyntaxTree> checked = new HashMap<>();
        for (Kind kind : kinds) {
            List<Fact> facts =
                    Stream.concat(Fact.COMMON.stream(), kind.facts().stream()).toList();
            CelCompilerBuilder compiler = CelCompilerFactory.standardCelCompilerBuilder()
                    .setOptions(OPTIONS)
                    .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
                    .setResultType(SimpleType.BOOL);
            facts.forEach(fact -> compiler.addVar(PREFIX + fact.name(), celType(fact.type())));
            try {
                checked.put(kind, compiler.build().compile(source.text()).getAst());
            } catch (CelValidationException e) {
                throw source.error("'expr' does not type-check for " + kind + ": " + explain(e, source.text(), facts));
            }
        }
        return new Expression(source.text(), checked);
    }

    private static String explain(CelValidationException e, String source, List<Fact> facts) {
        List<String> names = facts.stream().map(Fact::name).toList();
        return Pattern.compile("resource\\.(\\w+)")
                .matcher(source)
                .results()
                .map(match -> match.group(1))
                .filter(name -> !names.contains(name))
                .findFirst()
                .map(name -> "it has no fact '" + name + "'. " + Suggestions.instead(name, names))
                .orElseGet(() -> e.getErrors().get(0).getMessage()
                        + ". It must give true or false, as in resource.monthlyCost > 100.");
    }

    private static CelType celType(Fact.Type type) {
        return switch (type) {
            case TEXT -> SimpleType.STRING;
            case INTEGER -> SimpleType.INT;
            case NUMBER -> SimpleType.DOUBLE;
            case BOOLEAN -> SimpleType.BOOL;
            case TEXTS -> ListType.create(SimpleType.STRING);
            case TAGS -> MapType.create(SimpleType.STRING, SimpleType.STRING);
        };
    }

    public Truth test(Resource resource, Exchange exchange, Instant now) {
        Map<String, Object> variables = new HashMap<>();
        facts(resource, exchange, now).forEach((name, value) -> variables.put(PREFIX + name, value));
        try {
            CelRuntime.Program program = programs.get(resource.kind());
            if (program == null) {
                program = RUNTIME.get().createProgram(requireNonNull(checked.get(resource.kind())));
                programs.put(resource.kind(), program);
            }
            Object result = program.eval(variables);
            return result instanceof Boolean value ? Truth.of(value) : Truth.UNKNOWN;
        } catch (CelEvaluationException e) {
            return Truth.UNKNOWN;
        }
    }

    public boolean needsAPrice() {
        return source.contains(PREFIX + "monthlyCost");
    }

    /** The facts that are known of a resource, as an expression sees them. */
    public static Map<String, Object> facts(Resource resource, Exchange exchange, Instant now) {
        Map<String, Object> facts = new TreeMap<>(resource.facts());
        Location place = resource.place();
        facts.putAll(Map.of(
                "id",
                resource.key(),
                "name",
                Words.lower(resource.name()),
                "kind",
                resource.kind().toString(),
                "account",
                place.account(),
                "subscription",
                place.subscription(),
                "group",
                place.group(),
                "region",
                place.region()));
        resource.protection().effectiveTags().ifPresent(tags -> facts.put("tags", tags));
        Optional.ofNullable(resource.protection().locks()).ifPresent(locks -> facts.put("locked", !locks.isEmpty()));
        exchange.convert(resource.monthlyCost(), now)
                .ifPresent(cost -> facts.put("monthlyCost", cost.amount().doubleValue()));
        Instant createdAt = resource.usage().createdAt();
        if (createdAt != null) {
            facts.put("ageDays", Duration.between(createdAt, now).toSeconds() / 86_400.0);
        }
        Instant changedAt = resource.usage().changedAt();
        if (changedAt != null && !resource.kind().is(Kind.Trait.DETACHES_UNDATED)) {
            facts.put("unchangedDays", Duration.between(changedAt, now).toSeconds() / 86_400.0);
        }
        return facts;
    }

    @Override
    public String toString() {
        return source;
    }
}
