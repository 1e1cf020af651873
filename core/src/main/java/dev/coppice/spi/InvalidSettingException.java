package dev.coppice.spi;

/** A setting has a value that cannot work. Spring Boot shows it as one description and one action. */
public final class InvalidSettingException extends IllegalArgumentException {

    private final String problem;
    private final String remedy;

    /** Makes the exception from two sentences. */
    public InvalidSettingException(String problem, String remedy) {
        super(problem + " " + remedy);
        this.problem = problem;
        this.remedy = remedy;
    }

    /** What is wrong, with the name of the property. */
    public String problem() {
        return problem;
    }

    /** What to do about it. */
    public String remedy() {
        return remedy;
    }
}
