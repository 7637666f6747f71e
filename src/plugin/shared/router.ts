export { Link, useLocation, useNavigate, useParams, useSearchParams } from 'react-router';
