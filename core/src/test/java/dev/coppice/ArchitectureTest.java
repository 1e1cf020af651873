package dev.coppice;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("dev.coppice");

    /** Each may use those before it. The assembly in {@code dev.coppice.internal} may use all. */
    private static final List<String> LAYERS = List.of(
            "util", "timer", "scheduler", "thread", "report", "gate", "adaptive", "tree", "task", "overload", "limit",
            "pool", "channel", "watchdog", "incident");

    @Test
    void dependenciesPointOneWay() {
        slices().matching("dev.coppice.internal.(*)").should().beFreeOfCycles().check(CORE);
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            String[] above = Stream.concat(Stream.of(""), LAYERS.stream().skip(layer + 1).map(name -> "." + name))
                    .map("dev.coppice.internal"::concat).toArray(String[]::new);
            noClasses().that().resideInAPackage("dev.coppice.internal." + LAYERS.get(layer))
                    .should().dependOnClassesThat().resideInAnyPackage(above).check(CORE);
        }
    }

    @Test
    void coreNeedsOnlyTheJdkAndJspecify() {
        classes().should().onlyDependOnClassesThat()
                .resideInAnyPackage("dev.coppice..", "java..", "javax.management..", "jdk.jfr", "com.sun.management",
                        "org.jspecify..", "").check(CORE);
    }

    @Test
    void publicSignaturesNameNoInternalType() {
        assertThat(CORE.stream().filter(type -> !type.getPackageName().contains(".internal"))
                .flatMap(type -> Stream.of(type.reflect().getMethods())).map(Method::toGenericString))
                .isNotEmpty().noneMatch(signature -> signature.contains("coppice.internal"));
    }
}
