package dev.coppice.autoconfigure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    /** They put the runtime, and Boot's executor on it, together. */
    private static final String ASSEMBLERS = ".*\\.(RuntimeFactory|async\\.RuntimeTaskExecutor)(\\$.*)?";

    @Test
    void integrationsUseOnlyTheApiAndTheSpi() {
        noClasses().that().haveNameNotMatching(ASSEMBLERS)
                .should().dependOnClassesThat().resideInAPackage("dev.coppice.internal..")
                .check(new ClassFileImporter().importPath("target/classes"));
    }
}
