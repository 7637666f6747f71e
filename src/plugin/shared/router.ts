// The one name under which every console shares a router with these exports: version 6 up to 4.21, and 7 from 4.22.
export { Link, useLocation, useNavigate, useParams, useSearchParams } from 'react-router-dom-v5-compat';
