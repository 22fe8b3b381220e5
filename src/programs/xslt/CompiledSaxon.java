import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.ItemType;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.QName;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XdmAtomicValue;
import net.sf.saxon.s9api.XsltCompiler;
import net.sf.saxon.s9api.XsltExecutable;
import net.sf.saxon.s9api.XsltTransformer;

/** Applies a stylesheet that never changes, and compiles it only for the first request. */
final class CompiledSaxon implements Runner.Engine {
    private final Processor processor = new Processor(true);
    private XsltExecutable stylesheet;

    @Override
    public int run(Runner.Request request) throws Exception {
        try (OutputStream result = Files.newOutputStream(Path.of(request.result))) {
            Map<QName, XdmAtomicValue> parameters = new HashMap<>();
            for (Map.Entry<String, String> given : request.parameters.entrySet()) {
                parameters.put(name(given.getKey()), new XdmAtomicValue(given.getValue(), ItemType.UNTYPED_ATOMIC));
            }
            if (stylesheet == null) {
                XsltCompiler compiler = processor.newXsltCompiler();
                parameters.forEach(compiler::setParameter);
                stylesheet = compiler.compile(new StreamSource(new File(request.stylesheet)));
            }
            // The values that the compiler was given serve for the parameters that are not static too.
            XsltTransformer transformer = stylesheet.load();
            if (!request.template.isEmpty()) {
                transformer.setInitialTemplate(name(request.template));
            }
            if (!request.mode.isEmpty() && !request.mode.startsWith("#")) {
                transformer.setInitialMode(name(request.mode));
            }
            transformer.setSource(new StreamSource(new File(request.source)));
            transformer.setBaseOutputURI(new File(request.result).toURI().toString());
            transformer.setDestination(processor.newSerializer(result));
            transformer.transform();
            return 0;
        } catch (SaxonApiException error) {
            System.err.println(error.getMessage());
            return Runner.FAILED;
        }
    }

    private static QName name(String text) {
        return QName.fromClarkName(text.startsWith("Q{") ? text.substring(1) : text);
    }
}
