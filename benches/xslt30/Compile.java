import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import javax.xml.transform.ErrorListener;
import javax.xml.transform.TransformerException;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.XsltCompiler;
import net.sf.saxon.trans.XPathException;

/** Answers each path on standard input with a line: empty if Saxon compiles that file, or else its first error. */
public final class Compile implements ErrorListener {
    private final List<String> errors = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Processor processor = new Processor(false);
        // Only the file at hand is read.
        processor.getUnderlyingConfiguration().setURIResolver((href, base) -> {
            throw new TransformerException("another file is needed");
        });
        BufferedReader paths = new BufferedReader(new InputStreamReader(System.in));
        for (String path = paths.readLine(); path != null; path = paths.readLine()) {
            Compile listener = new Compile();
            XsltCompiler compiler = processor.newXsltCompiler();
            compiler.setErrorListener(listener);
            try {
                compiler.compile(new StreamSource(new File(path)));
                System.out.println();
            } catch (Exception | StackOverflowError thrown) {
                listener.errors.add("other " + thrown);
                System.out.println(listener.errors.get(0).replaceAll("\\s+", " "));
            }
        }
    }

    @Override
    public void warning(TransformerException warning) {}

    @Override
    public void error(TransformerException error) {
        String code = error instanceof XPathException ? ((XPathException) error).getErrorCodeLocalPart() : null;
        errors.add((code == null ? "other" : code) + " " + error.getMessage());
    }

    @Override
    public void fatalError(TransformerException error) {
        error(error);
    }
}
