import { isHrefNavItem } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/navigation';
import { isRoutePage } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/pages';
import { useExtensions } from '@openshift/dynamic-plugin-sdk';
import { Nav, NavGroup, NavItem, Page, PageSidebar, PageSidebarBody } from '@patternfly/react-core';
import { createElement, type ReactNode, Suspense } from 'react';
import { Link, Navigate, Route, Routes, useLocation } from 'react-router';
import { componentOf } from './code-refs';
import { DetailsPage } from './DetailsPage';
import { Header } from './Header';
import { ListPage } from './ListPage';

const HOME = '/k8s/cluster/nodes';
const LISTS = [
  { name: 'Nodes', href: HOME },
  { name: 'VirtualMachines', href: '/k8s/all-namespaces/kubevirt.io~v1~VirtualMachine' },
  { name: 'HostedClusters', href: '/k8s/all-namespaces/hypershift.openshift.io~v1beta1~HostedCluster' },
];

function Sidebar(): ReactNode {
  const { pathname } = useLocation();
  const pluginItems = useExtensions(isHrefNavItem)
    .map(({ properties }) => properties)
    .filter(({ section }) => section === 'compute');
  return (
    <PageSidebar>
      <PageSidebarBody>
        <Nav>
          <NavGroup title="Compute">
            {[...LISTS, ...pluginItems].map(({ name, href }) => (
              <NavItem key={href} isActive={pathname.startsWith(href)}>
                <Link to={href}>{name}</Link>
              </NavItem>
            ))}
          </NavGroup>
        </Nav>
      </PageSidebarBody>
    </PageSidebar>
  );
}

export function Shell(): ReactNode {
  const pluginPages = useExtensions(isRoutePage);
  return (
    <Page masthead={<Header />} sidebar={<Sidebar />} isManagedSidebar isContentFilled mainTabIndex={0}>
      <Suspense>
        <Routes>
          {pluginPages.map(({ uid, properties: { path, component } }) => (
            <Route key={uid} path={`${String(path)}/*`} element={createElement(componentOf(component))} />
          ))}
          <Route path="/k8s/:scope/:plural" element={<ListPage />} />
          <Route path="/k8s/cluster/:plural/:name/*" element={<DetailsPage />} />
          <Route path="/k8s/ns/:ns/:plural/:name/*" element={<DetailsPage />} />
          <Route path="*" element={<Navigate to={HOME} replace />} />
        </Routes>
      </Suspense>
    </Page>
  );
}
