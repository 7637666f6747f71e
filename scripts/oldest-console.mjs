// ESLint settings that keep the plugin loadable in the oldest supported console. That runs React 17, while the types,
// the tests and the development console have React 18 and a newer SDK.
import ts from 'typescript';

/** What has been seen to exist in the oldest console. Before adding a name, look it up in that version. */
const SUPPLIED = {
  react: `Children cloneElement Component createContext createElement forwardRef Fragment isValidElement memo
    Suspense useCallback useContext useEffect useLayoutEffect useMemo useReducer useRef useState`,
  'react-i18next': 'Trans useTranslation',
  '@openshift-console/dynamic-plugin-sdk': `checkAccess consoleFetch consoleFetchJSON DocumentTitle HorizontalNav
    k8sCreate k8sDelete k8sGet k8sList k8sPatch k8sUpdate ListPageBody ListPageHeader NamespaceBar ResourceEventStream
    ResourceIcon ResourceLink ResourceYAMLEditor Timestamp useAccessReview useActiveNamespace useK8sModel
    useK8sWatchResource useK8sWatchResources useOverlay`,
  'react-router': '',
  'react-dom': '',
};

const isComponent = (node) => /^[A-Z]/.test((node.id ?? node.parent.id)?.name ?? '');

const rendersSomething = {
  meta: { messages: { nothing: 'React 17 throws when a component returns undefined. Return null, or a fragment.' } },
  create(context) {
    const services = context.sourceCode.parserServices;
    function mayBeUndefined(node) {
      const type = services.getTypeAtLocation(node);
      return (type.isUnion() ? type.types : [type]).some(({ flags }) => flags & ts.TypeFlags.VoidLike);
    }
    const functions = [];
    const check = (node, value) => {
      if (isComponent(functions.at(-1)) && (!value || mayBeUndefined(value)))
        context.report({ node, messageId: 'nothing' });
    };
    return {
      ':function': (node) => functions.push(node),
      ':function:exit'(node) {
        if (node.expression) check(node.body, node.body);
        functions.pop();
      },
      ReturnStatement: (node) => check(node, node.argument),
    };
  },
};

export const oldestConsole = {
  plugins: { 'oldest-console': { rules: { 'renders-something': rendersSomething } } },
  rules: {
    'oldest-console/renders-something': 'error',
    'no-restricted-syntax': [
      'error',
      ...Object.entries(SUPPLIED).map(([module, names]) => ({
        selector:
          `ImportDeclaration[source.value='${module}'][importKind='value'] > ` +
          `[local]:not([importKind='type'], [imported.name=/^(${names.split(/\s+/).join('|')})$/])`,
        message:
          'Take this from src/plugin/shared, or check it against the oldest console: scripts/oldest-console.mjs.',
      })),
      {
        selector: "JSXOpeningElement[name.name='Suspense']:not(:has(JSXAttribute[name.name='fallback']))",
        message: 'React 17 ignores a Suspense that has no fallback.',
      },
    ],
  },
};
