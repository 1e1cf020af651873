package dev.coppice.autoconfigure;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    /** They put the runtime, and Boot's executor on it, together. */
    private static final String ASSEMBLERS = ".*\\.(RuntimeFactory|async\\.RuntimeTaskExecutor)(\\$.*)?";

    @Test
    void integrationsUseOnlyTheApiTheSpiAndUtilities() {
        noClasses().that().haveNameNotMatching(ASSEMBLERS)
                .should().dependOnClassesThat(
                        resideInAPackage("dev.coppice.internal..").and(resideOutsideOfPackage("..internal.util")))
                .check(new ClassFileImporter().importPath("target/classes"));
    }
}
