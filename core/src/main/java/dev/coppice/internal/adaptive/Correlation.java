package dev.coppice.internal.adaptive;

/** How one figure goes with another, over a series of pairs. */
final class Correlation {
    private int count;
    private double meanX;
    private double meanY;
    private double squaresX;
    private double squaresY;
    private double products;

    void add(double x, double y) {
        count++;
        double dx = x - meanX;
        double dy = y - meanY;
        meanX += dx / count;
        meanY += dy / count;
        squaresX += dx * (x - meanX);
        squaresY += dy * (y - meanY);
        products += dx * (y - meanY);
    }

    int count() {
        return count;
    }

    /** Pearson's. It is not a number while either figure is constant. */
    double coefficient() {
        return products / Math.sqrt(squaresX * squaresY);
    }

    /** The percentage by which y rises when x rises by one percent. */
    double elasticity() {
        return products / squaresX * meanX / meanY;
    }
}
